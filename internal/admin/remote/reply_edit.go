package remote

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
)

// serveWrites is the call with which a server accepts writes.
const serveWrites = "admin.ServeWith(world, &admin.Options{AllowWrites: true})"

// An editCall makes the edit of a request whose data has all arrived. It has no way to
// reach the client, and so cannot wait for it while it holds the world's write lock.
type editCall func(ctx context.Context, w access.Editor, by access.Author, req request, data upload) answer

var editCalls = map[string]editCall{
	pokeRoute: func(ctx context.Context, w access.Editor, by access.Author, req request, _ upload) answer {
		return outcomeOf(w.Poke(ctx, by, req.At, string(req.Block)))
	},
	fillRoute: func(ctx context.Context, w access.Editor, by access.Author, req request, _ upload) answer {
		return outcomeOf(w.Fill(ctx, by, req.Box, string(req.Block)))
	},
	undoRoute: func(ctx context.Context, w access.Editor, by access.Author, req request, _ upload) answer {
		return outcomeOf(w.Undo(ctx, by, req.Filter, req.Force))
	},
	applyRoute: func(ctx context.Context, w access.Editor, by access.Author, req request, data upload) answer {
		return outcomeOf(withUpload(data, func(batch io.Reader) (access.Edited, error) { return w.Apply(ctx, by, req.Name, batch) }))
	},
	restoreRoute: func(ctx context.Context, w access.Editor, by access.Author, req request, data upload) answer {
		return outcomeOf(withUpload(data, func(part io.Reader) (access.Restored, error) {
			return w.RestoreBox(ctx, by, []backup.Link{{Name: req.Name, Reader: part}}, string(req.Source), req.Box, nil)
		}))
	},
	pasteRoute: func(ctx context.Context, w access.Editor, by access.Author, req request, data upload) answer {
		if data.dir == "" {
			return outcomeOf(access.Edited{}, fmt.Errorf("%s: %w", req.Name, store.ErrNotSchematic))
		}
		pasted, err := w.Paste(ctx, by, data.path(), req.Placement)
		if err != nil { // The client knows the schematic by its own name.
			renamed := newRemoteError(err)
			renamed.Message, err = strings.ReplaceAll(renamed.Message, data.path(), req.Name), renamed
		}
		return outcomeOf(pasted, err)
	},
}

// edit receives the data of a write, makes it, and sends the result.
func (r *reply) edit(ctx context.Context, s *Server, req request, run editCall) error {
	if !s.allowWrites {
		return fmt.Errorf("%s: world is in use; stop the server, or have it accept writes on its admin socket, which is read-only, by calling %s", s.path, serveWrites)
	}
	if err := writeFrame(r.conn, readyFrame, nil); err != nil {
		return err
	}
	var data upload
	defer func() { data.remove() }()
	if err := data.receive(r.conn, maxUploadBytes); err != nil {
		return err
	}
	if err := s.checkFile(); err != nil { // The data may have taken a long time.
		return err
	}
	return run(s.untilHangUp(ctx, r.conn), s.local, access.Author{Actor: string(req.Actor), Dimension: string(req.Dimension)}, req, data).sendTo(r)
}

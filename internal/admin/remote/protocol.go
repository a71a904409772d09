package remote

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// A connection carries one call, in frames: a kind, a 32-bit length and a body.
// The client sends a request. The server sends any number of data and progress
// frames, and then a result or an error, so a reply that is cut short is never
// taken for a whole one. The client hangs up to cancel.
//
// A server that accepts a write first answers with a ready frame. The client then sends any
// data frames, and an end frame. Only then does the transaction start. To cancel it, the
// client sends a cancel frame, and learns from the reply whether that came in time.
const (
	requestFrame  = 'q' // a request, as JSON
	dataFrame     = 'd' // the next bytes of a backup, an image or an upload; or one inspect.Entry, as msgpack
	progressFrame = 'p' // [done, total], as JSON
	resultFrame   = 'r' // the route's result, as JSON
	errorFrame    = 'e' // a remoteError, as JSON
	readyFrame    = 'y'
	endFrame      = 'z'
	cancelFrame   = 'c'

	frameHead       = 1 + 4
	maxRequestBytes = 64 << 10
	maxDataBytes    = 256 << 10
	maxReplyBytes   = 1 << 30 // a cell's components can be large
)

// The routes. A server and a client may be different builds, so a route may gain
// fields in its result. A server ignores the fields of a request that it does not know,
// so a field that changes what is asked needs a new route, which an older server refuses.
const (
	infoRoute   = "v1/info"
	blocksRoute = "v1/blocks"
	peekRoute   = "v1/peek"
	renderRoute = "v1/render"
	digestRoute = "v1/digest"
	backupRoute = "v1/backup"

	// These are about the dimension that the request names.
	dimensionBlocksRoute = "v1/dimension/blocks"
	dimensionPeekRoute   = "v1/dimension/peek"
	dimensionRenderRoute = "v1/dimension/render"
	renderBelowRoute     = "v1/dimension/render-below"

	historyRoute    = "v1/history"
	logRoute        = "v1/log"
	planUndoRoute   = "v1/plan-undo"
	partRoute       = "v1/part"
	bareBackupRoute = "v1/backup-without-history"

	// Before the name of a [mapdata.Query], this asks it. The answer comes as data.
	mapPrefix = "v1/map/"

	// Before a route about [access.Content], this asks about the request's past.
	pastPrefix = "past/"

	// These write.
	pokeRoute    = "v1/edit/poke"
	fillRoute    = "v1/edit/fill"
	applyRoute   = "v1/edit/apply"
	pasteRoute   = "v1/edit/paste"
	restoreRoute = "v1/edit/restore"
	undoRoute    = "v1/edit/undo"
)

// A request has the arguments of every route.
type request struct {
	Route    string       `json:"route"`
	Progress bool         `json:"progress,omitzero"`
	Unused   bool         `json:"unused,omitzero"`
	At       voxel.Pos    `json:"at,omitzero"`
	View     access.View  `json:"view,omitzero"`
	Since    *backup.Info `json:"since,omitzero"`

	Dimension inspect.Exact  `json:"dimension,omitzero"`
	Past      *access.Past   `json:"past,omitzero"`
	Part      access.Part    `json:"part,omitzero"`
	Filter    inspect.Filter `json:"filter,omitzero"`
	Limit     int            `json:"limit,omitzero"`
	Query     []byte         `json:"query,omitzero"`

	Actor     inspect.Exact    `json:"actor,omitzero"`
	Block     inspect.Exact    `json:"block,omitzero"`
	Box       voxel.Box        `json:"box,omitzero"`
	Placement access.Placement `json:"placement,omitzero"`
	Source    inspect.Exact    `json:"source,omitzero"` // the dimension to restore from
	Force     bool             `json:"force,omitzero"`
	Name      string           `json:"name,omitzero"` // of the upload, for messages

	upload func(io.Writer) error // writes the data of a write; may be nil
}

// A mapResult follows the pixels of a map, which come as rows of NRGBA.
type mapResult struct {
	Box    voxel.Box `json:"box"`
	Scale  float64   `json:"scale"`
	Width  int       `json:"width"`
	Height int       `json:"height"`
}

func writeFrame(w io.Writer, kind byte, body []byte) error {
	frame := append(make([]byte, 0, frameHead+len(body)), kind)
	_, err := w.Write(append(binary.BigEndian.AppendUint32(frame, uint32(len(body))), body...))
	return err
}

// A dataWriter sends what is written to it as data frames.
type dataWriter struct {
	conn io.Writer
	err  error // of the last write
}

func (d *dataWriter) Write(p []byte) (n int, err error) {
	for piece := range slices.Chunk(p, maxDataBytes) {
		if d.err = writeFrame(d.conn, dataFrame, piece); d.err != nil {
			return n, d.err
		}
		n += len(piece)
	}
	return n, nil
}

var errProtocol = errors.New("the other end of the admin socket does not speak this voxeldb's protocol")

// readFrame reuses buf for the body if it can.
func readFrame(r io.Reader, buf []byte, limit uint32) (kind byte, body []byte, err error) {
	var head [frameHead]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(head[1:])
	if size > limit {
		return 0, nil, fmt.Errorf("%w: it sent a frame of %d bytes", errProtocol, size)
	}
	body = slices.Grow(buf[:0], int(size))[:size]
	_, err = io.ReadFull(r, body)
	return head[0], body, err
}

// sentinels are the errors that keep their identity across the socket.
var sentinels = map[string]error{
	"corrupt":        store.ErrCorrupt,
	"closed":         store.ErrClosed,
	"outOfBounds":    store.ErrOutOfBounds,
	"tooLarge":       store.ErrTooLarge,
	"snapshotTooOld": store.ErrSnapshotTooOld,
	"unknownCursor":  store.ErrUnknownCursor,
	"noDimension":    store.ErrNoDimension,
	"otherWorld":     backup.ErrOtherWorld,
	"diverged":       backup.ErrDiverged,
	"historyOff":     history.ErrOff,
	"notKept":        history.ErrNotKept,
	"notWhole":       access.ErrNotWhole,
	"canceled":       context.Canceled,
	"mixedHistory":   backup.ErrMixedHistory,
	"unsupported":    errors.ErrUnsupported,
}

// A remoteError is a server's error.
type remoteError struct {
	Message string   `json:"message"`
	Matches []string `json:"matches"` // keys of sentinels
}

func newRemoteError(err error) *remoteError {
	e := &remoteError{Message: err.Error()}
	for name, sentinel := range sentinels {
		if errors.Is(err, sentinel) {
			e.Matches = append(e.Matches, name)
		}
	}
	return e
}

func (e *remoteError) Error() string { return e.Message }

func (e *remoteError) Unwrap() (matches []error) {
	for _, name := range e.Matches {
		if sentinel, known := sentinels[name]; known {
			matches = append(matches, sentinel)
		}
	}
	return matches
}

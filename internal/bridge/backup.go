package bridge

import (
	"context"
	"io"
	"iter"

	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/stream"
)

// A Link is a backup.Link.
type Link struct {
	Name   string
	Reader io.Reader
}

// A Commit is the items of one commit, as a chain of backups or a world holds them.
type Commit struct {
	Header stream.Header // that of a full backup of it
	Layout item.Layout
	// Items may be called once. It yields deletions too.
	Items func(item.Range) iter.Seq2[item.Stored, error]
}

// ReadChain calls fn with the newest commit of a chain. Package backup assigns it.
var ReadChain func(ctx context.Context, links []Link, progress func(done, total int64), fn func(Commit) error) error

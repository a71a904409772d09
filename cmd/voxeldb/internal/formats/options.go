package formats

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/schema"
)

// ImportOptions are those of every format together.
type ImportOptions struct {
	migrate.ImportOptions
	Dimension     string
	AllDimensions bool
	Layout        chunkstories.Layout
	Size          string
}

// Check refuses an option that belongs to another format.
func (f *Format) Check(o ImportOptions) error {
	for _, option := range []struct {
		flag  string
		set   bool
		owner *Format
	}{
		{"--dimension", o.Dimension != "", anvilFormat},
		{"--all-dimensions", o.AllDimensions, anvilFormat},
		{"--layout", o.Layout != "", chunkStoriesFormat},
		{"--size", o.Size != "", chunkStoriesFormat},
	} {
		if option.set && option.owner != f {
			return fmt.Errorf("%s is for %s, and the source is %s", option.flag, option.owner.title, f.title)
		}
	}
	if o.AllDimensions && o.Dimension != "" {
		return errors.New("give either --dimension or --all-dimensions")
	}
	return nil
}

// ParseLayout reads the name of a Chunk Stories cell layout.
func ParseLayout(name string) (chunkstories.Layout, error) {
	switch layout := chunkstories.Layout(plain(name)); layout {
	case chunkstories.Layout2015, chunkstories.Layout2017, chunkstories.LayoutModern:
		return layout, nil
	}
	return "", errors.New("expected 2015, 2017 or modern")
}

// ParseSize reads the name of a Chunk Stories world size.
func ParseSize(name string) (string, error) {
	if _, ok := schema.Preset(plain(name)); !ok {
		return "", errors.New("expected tiny, small, medium, big, large, verylarge or huge")
	}
	return plain(name), nil
}

// CheckDest refuses standard output, and a name whose extension suggests a kind of
// file that no export writes.
func CheckDest(dest string) error {
	switch ext := strings.ToLower(filepath.Ext(dest)); {
	case dest == "-":
		return errors.New("an export cannot go to standard output; name a file or a folder")
	case ext == ".zip" || ext == ".gz" || ext == ".db":
		return fmt.Errorf("an export is a JSON file or a folder, so the name %s would mislead", dest)
	}
	return nil
}

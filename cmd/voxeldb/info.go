package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

func infoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "info WORLD [--json]",
		Short: "Show a world's shape, size and extent",
		Long:  "Show a world's shape, size, extent, history and dimensions, and the migrations that it has had.\nIt loads no chunk, so the extent is in whole chunks.",
		Example: `  voxeldb info world.db
  voxeldb info world.db --json | jq .chunks`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			summary, err := queryWorld(cmd, args[0], "Reading", func(w access.World, _ store.Progress) (*inspect.Summary, error) {
				return w.Info(cmd.Context())
			})
			if err != nil {
				return err
			}
			return report(cmd, summary, printInfo)
		},
	}
	jsonFlag(cmd)
	return cmd
}

// compactAdvice is empty unless much of the file is free. A world in use always has
// some, but a large amount slows commits, whatever the size of the file.
func compactAdvice(s *inspect.Summary) string {
	const usual, large = 32 << 20, 256 << 20
	if s.FreeBytes < min(max(s.FileBytes/4, usual), large) {
		return ""
	}
	return `; run "voxeldb compact" to shrink the file and speed up commits`
}

func historyLine(s *inspect.Summary) string {
	switch h := s.History; {
	case s.HistoryError != "":
		return "unknown: " + s.HistoryError
	case h.Enabled:
		return fmt.Sprintf("%s, since %s (commit %d)", byteSize(h.Bytes), localTime(h.Since), h.OldestCommit)
	}
	return "off"
}

func printInfo(w io.Writer, s *inspect.Summary) {
	fmt.Fprintf(w, "World\t%s\n", s.Path)
	if dburl.Is(s.Path) {
		fmt.Fprintf(w, "Data\t%s, format %d\n", byteSize(s.FileBytes), s.FormatVersion)
	} else {
		fmt.Fprintf(w, "File\t%s, format %d\n", byteSize(s.FileBytes), s.FormatVersion)
		fmt.Fprintf(w, "Free space\t%s%s\n", byteSize(s.FreeBytes), compactAdvice(s))
	}
	fmt.Fprintf(w, "Shape\t%v\n", schema.Shape(s.Shape))
	fmt.Fprintf(w, "Commit\t%d\n", s.Commit)
	fmt.Fprintf(w, "Chunks\t%s in %s\n", grouped(s.Chunks), counted(s.Regions, "region"))
	if s.Extent != nil {
		fmt.Fprintf(w, "Extent\t%s to %s\n", coordinates(s.Extent.From), coordinates(s.Extent.To))
	}
	fmt.Fprintf(w, "Block types\t%s\n", grouped(int64(s.BlockTypes)))
	fmt.Fprintf(w, "Records\t%s\n", grouped(s.Records))
	fmt.Fprintf(w, "History\t%s\n", historyLine(s))
	for _, name := range s.Migrations {
		fmt.Fprintf(w, "Migration\t%s\n", printable(name))
	}
	if len(s.Dimensions) > 1 {
		fmt.Fprintln(w, "\nThe shape, chunks and extent above are those of the main dimension.")
		printDimensions(w, s.Dimensions)
	}
}

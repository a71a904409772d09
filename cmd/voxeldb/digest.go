package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/store"
)

func digestCommand() *cobra.Command {
	var past *pastFlags
	cmd := &cobra.Command{
		Use:   "digest WORLD [--json]",
		Short: "Print a hash of a world's content",
		Long: `Print a hash of a world's block table and records, and of the name, shape, cells and
components of each dimension. Two worlds with the same content have the same digest,
whatever their lineage, layout or compression.`,
		Example: `  voxeldb digest world.db
  test "$(voxeldb digest world.db)" = "$(voxeldb digest copy.db)" && echo same`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			digest, err := queryWorld(cmd, args[0], "Hashing", func(w access.World, progress store.Progress) (access.Digest, error) {
				return past.of(w).Digest(cmd.Context(), progress)
			})
			if err != nil {
				return err
			}
			return report(cmd, digest, func(w io.Writer, d access.Digest) { fmt.Fprintln(w, d.Digest) })
		},
	}
	past = wholeAsOfFlags(cmd)
	jsonFlag(cmd)
	return cmd
}

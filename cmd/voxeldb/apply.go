package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/cmd/voxeldb/internal/edits"
	"github.com/voxeldb/voxeldb/store"
)

type applyResult struct {
	Edits  int    `json:"edits"`
	Commit uint64 `json:"commit"`
}

func applyCommand() *cobra.Command {
	var dimension string
	cmd := &cobra.Command{
		Use:   "apply WORLD EDITS.jsonl|-",
		Short: "Make a batch of edits in one transaction",
		Long: `Make a batch of edits in one transaction: if any line is bad, none lands.
Each line of the file, or of standard input for "-", is one JSON object:

  {"define":"chest"}                                    name a block
  {"define":"fern","id":9,"color":"#4a8f3c","surface":false}
  {"at":[1,2,3],"block":"chest"}                        set a cell, by name or id
  {"at":[1,2,3],"block":7,"meta":2,"sunlight":15,"blocklight":0}
  {"at":[1,2,3],"block":"chest","components":{"items":["map"]}}
  {"at":[1,2,3],"components":{"items":null}}            null deletes a component
  {"from":[0,0,0],"to":[9,0,9],"block":"fern"}          fill; corners are inclusive
  {"record":"player/ada","value":{"health":20}}         null deletes a record
  {"dimension":"nether","at":[1,2,3],"block":"fern"}    in another dimension

A line without "dimension" is in the main one, or the one that --dimension names.`,
		Example: `  voxeldb apply world.db edits.jsonl
  echo '{"define":"stone"}' | voxeldb apply world.db -`,
		Args: arguments("WORLD", "EDITS"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkInput(args[1], cmd.InOrStdin(), args[0]); err != nil {
				return err
			}
			in, err := openInput(cmd.Context(), args[1], cmd.InOrStdin())
			if err != nil {
				return err
			}
			defer func() { _ = in.close() }() // Closing an input loses nothing.
			var result applyResult
			work := func(progress store.Progress) (uint64, error) {
				in.progress = progress
				return updateDimension(cmd.Context(), args[0], dimension, func(tx *store.Tx) (err error) {
					if result.Edits, err = edits.Apply(cmd.Context(), tx, in); err != nil {
						return fmt.Errorf("nothing was applied: %s: %w", in.name, err)
					}
					return nil
				})
			}
			if in.size == 0 {
				result.Commit, err = work(nil) // a spinner would draw over what is being typed
			} else {
				result.Commit, err = withProgress(cmd, "Applying", work)
			}
			if err != nil {
				return err
			}
			return report(cmd, result, func(w io.Writer, r applyResult) {
				fmt.Fprintf(w, "Applied %s; the world is at commit %d.\n", counted(int64(r.Edits), "edit"), r.Commit)
			})
		},
	}
	dimensionFlag(cmd, &dimension)
	jsonFlag(cmd)
	return cmd
}

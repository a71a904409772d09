package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/store"
)

type applyResult struct {
	Edits  int    `json:"edits"`
	Commit uint64 `json:"commit"`
}

func applyCommand() *cobra.Command {
	var by access.Author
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
			var edited access.Edited
			work := func(progress store.Progress) (access.Edited, error) {
				in.progress = progress
				return editContent(cmd, args[0], func(w access.Editor) (access.Edited, error) { return w.Apply(cmd.Context(), by, in.name, in) })
			}
			if in.size == 0 {
				edited, err = work(nil) // a spinner would draw over what is being typed
			} else {
				edited, err = withProgress(cmd, "Applying", work)
			}
			if err != nil {
				return err
			}
			return report(cmd, applyResult{edited.Edits, edited.Commit}, func(w io.Writer, r applyResult) {
				fmt.Fprintf(w, "Applied %s; the world is at commit %d.\n", counted(int64(r.Edits), "edit"), r.Commit)
			})
		},
	}
	authorFlags(cmd, &by)
	jsonFlag(cmd)
	return cmd
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
)

// Help text that the commands which rewrite a world share.
const (
	rewriteHelp = `

The world must not be in use. It is rewritten beside itself, checked, and swapped in
atomically, which takes room for up to three more copies.`
	originalHelp = ` The original stays, as
WORLD.1.bak or the next free number, and the next backup must be a full one.`
)

type rewriteResult struct {
	Output string `json:"output"` // the world's own path, unless -o was given
	DryRun bool   `json:"dryRun"`
	*migrate.Result
	Migrations []string `json:"migrations,omitzero"` // every migration that has been applied to the world
}

// rewriteFlags adds the flags that migrate, compact and trim share.
func rewriteFlags(cmd *cobra.Command, opts *migrate.Options, keepsOriginal bool) {
	cmd.Flags().BoolVarP(&opts.DryRun, "dry-run", "n", false, "do all the work in temporary files, report it, and change nothing")
	cmd.Flags().VarP(parsed[string]{&opts.Output, "FILE", notEmpty}, "output", "o", "write a new world, and leave this one as it is")
	if keepsOriginal {
		cmd.Flags().BoolVar(&opts.DiscardOriginal, "discard-original", false, "do not keep the original, so that its space is returned at once")
	}
	cmd.Flags().BoolVarP(&opts.Overwrite, "force", "f", false, "replace the file that -o names if it exists")
	jsonFlag(cmd)
}

// rewriteWorld runs one of package migrate's rewrites.
func rewriteWorld(cmd *cobra.Command, path, label string, opts migrate.Options, work func(*migrate.Options) (*migrate.Result, error)) (rewriteResult, error) {
	r := rewriteResult{Output: cmp.Or(opts.Output, path), DryRun: opts.DryRun}
	if _, err := os.Stat(path); err != nil {
		return r, explainOpen(path, err)
	}
	if opts.Output != "" {
		if err := checkOutput(opts.Output, opts.Overwrite, path); err != nil {
			return r, err
		}
	}
	err := withProgress(cmd, label, func(progress store.Progress) (err error) {
		opts.Progress = progress
		r.Result, err = work(&opts)
		return err
	})
	if errors.Is(err, store.ErrNotWorld) {
		err = explainOpen(path, err)
	}
	return r, err
}

func printRewrite(w io.Writer, r rewriteResult) {
	wrote, left := "Wrote", "Left out"
	if r.DryRun {
		wrote, left = "Would write", "Would leave out"
	}
	fmt.Fprintf(w, "%s %s: %s, from %s.\n", wrote, r.Output, byteSize(r.BytesAfter), byteSize(r.BytesBefore))
	if c := r.Content; c != (migrate.Count{}) {
		fmt.Fprintf(w, "Content: %s in %s, %s, %s.\n",
			counted(c.Blocks, "block"), counted(c.Chunks, "chunk"), counted(c.Components, "component"), counted(c.Records, "record"))
	}
	if c := r.Trimmed; c != (migrate.Count{}) {
		fmt.Fprintf(w, "%s, outside the box: %s, and %s from the chunks on its edge.\n", left, counted(c.Chunks, "whole chunk"), amount(c))
	}
	if r.Outside != (migrate.Count{}) {
		fmt.Fprintf(w, "%s, outside the new shape: %s.\n", left, amount(r.Outside))
	}
	if r.Collided != (migrate.Count{}) {
		fmt.Fprintf(w, "%s, having landed on others: %s.\n", left, amount(r.Collided))
	}
	if r.Original != "" {
		fmt.Fprintf(w, "The original is kept as %s; its %s is not returned until you delete it.\n", r.Original, byteSize(r.BytesBefore))
	}
	if r.DryRun {
		fmt.Fprintln(w, "This was a dry run: nothing was changed.")
	}
}

// printNewContent is [printRewrite] for a rewrite that starts a new lineage.
func printNewContent(w io.Writer, r rewriteResult) {
	printRewrite(w, r)
	if !r.DryRun {
		fmt.Fprintf(w, "The next backup of %s must be a full one.\n", r.Output)
	}
}

func amount(c migrate.Count) string {
	return counted(c.Blocks, "block") + " and " + counted(c.Components, "component")
}

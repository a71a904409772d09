package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/edits"
	"github.com/voxeldb/voxeldb/voxel"
)

// arguments accepts exactly the named arguments.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return fmt.Errorf("missing %s", strings.Join(names[len(args):], " and "))
		}
		if len(args) > len(names) {
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		for i, arg := range args {
			if arg == "" {
				return fmt.Errorf("%s is empty", names[i])
			}
			if err := checkArgumentURL(names[i], arg); err != nil {
				return err
			}
		}
		return nil
	}
}

// parsed is a flag value that stores the result of parse in dst.
type parsed[T any] struct {
	dst   *T
	form  string // the placeholder in the help, such as X,Y,Z
	parse func(string) (T, error)
}

func (p parsed[T]) Type() string   { return p.form }
func (p parsed[T]) String() string { return "" }

func (p parsed[T]) Set(text string) (err error) {
	*p.dst, err = p.parse(text)
	return err
}

// repeated returns a flag that may be given many times, and appends each value to dst.
// It does not split a value at commas.
func repeated[T any](dst *[]T, form string, parse func(string) (T, error)) parsed[[]T] {
	return parsed[[]T]{dst, form, func(text string) ([]T, error) {
		v, err := parse(text)
		return append(*dst, v), err
	}}
}

// optional returns a flag that leaves *dst nil unless it is given.
func optional[T any](dst **T, form string, parse func(string) (T, error)) parsed[*T] {
	return parsed[*T]{dst, form, func(text string) (*T, error) {
		v, err := parse(text)
		return &v, err
	}}
}

// boxFlags adds --from and --to, and returns a function that gives their box, or
// nil if they were left out.
func boxFlags(cmd *cobra.Command, what string) func() *voxel.Box {
	var from, to *voxel.Pos
	cmd.Flags().Var(optional(&from, "X,Y,Z", edits.Position), "from", "one corner of "+what)
	cmd.Flags().Var(optional(&to, "X,Y,Z", edits.Position), "to", "the opposite corner, inclusive")
	cmd.MarkFlagsRequiredTogether("from", "to")
	return func() *voxel.Box {
		if from == nil || to == nil {
			return nil
		}
		return new(voxel.Span(*from, *to))
	}
}

func require(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

func positionFlag(cmd *cobra.Command, dst *voxel.Pos, name, usage string) {
	cmd.Flags().Var(parsed[voxel.Pos]{dst, "X,Y,Z", edits.Position}, name, usage)
	require(cmd, name)
}

func blockFlag(cmd *cobra.Command, dst *string) {
	cmd.Flags().Var(parsed[string]{dst, "NAME|ID", notEmpty}, "block", `a name in the world's block table, "air", or any id from 0 to 65535`)
	require(cmd, "block")
}

// dimensionFlag adds --dimension. Its default, "", is the main dimension.
func dimensionFlag(cmd *cobra.Command, dst *string) {
	cmd.Flags().StringVar(dst, "dimension", "", "work in the dimension called `NAME`, instead of the main one")
}

// actorFlag adds --as. Its default, "", is anonymous.
func actorFlag(cmd *cobra.Command, dst *string) {
	cmd.Flags().Var(parsed[string]{dst, "NAME", notEmpty}, "as", "the actor of this write, for the world's history")
}

// authorFlags adds --dimension and --as.
func authorFlags(cmd *cobra.Command, by *access.Author) {
	dimensionFlag(cmd, &by.Dimension)
	actorFlag(cmd, &by.Actor)
}

func outputFlag(cmd *cobra.Command, dst *string, usage string) {
	cmd.Flags().VarP(parsed[string]{dst, "FILE", notEmpty}, "output", "o", usage)
	require(cmd, "output")
}

func noHistoryFlag(cmd *cobra.Command, dst *bool) {
	cmd.Flags().BoolVar(dst, "no-history", false, "leave out the history, so that the result has it off")
}

func forceFlag(cmd *cobra.Command, dst *bool) {
	cmd.Flags().BoolVarP(dst, "force", "f", false, "replace the file if it exists")
}

func jsonFlag(cmd *cobra.Command) { cmd.Flags().Bool("json", false, "print the report as JSON") }

func anyText(text string) (string, error) { return text, nil }

func notEmpty(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty")
	}
	return text, nil
}

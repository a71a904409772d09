package main

import (
	"fmt"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxeldb/voxeldb/internal/test/release"
)

func TestTheCommandLineIsAsRecorded(t *testing.T) {
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	release.Compare(t, "testdata/commands.txt", describeCommand(root))
}

// describeCommand returns a line for each thing about cmd and the commands below
// it that a script can rely on.
func describeCommand(cmd *cobra.Command) []string {
	path := cmd.CommandPath()
	lines := []string{path}
	for _, alias := range cmd.Aliases {
		lines = append(lines, path+", also called "+alias)
	}
	for n := range 4 {
		if cmd.Args != nil && cmd.Args(cmd, []string{"a", "b", "c"}[:n]) == nil {
			lines = append(lines, fmt.Sprintf("%s, arguments: %d", path, n))
		}
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		line := fmt.Sprintf("%s --%s %s, default %q", path, f.Name, f.Value.Type(), f.DefValue)
		if f.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			line += ", required"
		}
		lines = append(lines, line)
		if f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s --%s is also -%s", path, f.Name, f.Shorthand))
		}
	})
	for _, sub := range cmd.Commands() {
		lines = append(lines, describeCommand(sub)...)
	}
	return lines
}

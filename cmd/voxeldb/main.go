// Voxeldb creates, imports, exports, inspects, edits, draws, backs up and migrates
// voxel worlds. Run "voxeldb --help", or see docs/cli.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/schema"
)

// The exit codes.
const (
	exitOK = iota
	exitFailed
	exitUsage
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program, and returns its exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand()
	hider := passwordHider(args)
	args = append([]string{}, args...)      // nil would mean os.Args
	if len(args) > 0 && args[0] == "help" { // which prints an unknown topic itself
		for i, arg := range args {
			args[i] = hider.Replace(arg)
		}
	}
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if len(args) == 0 {
		root.SetOut(stderr)
		_ = root.Execute() // it only prints the help
		return exitUsage
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch _, failed := errors.AsType[failure](err); {
	case err == nil:
		return exitOK
	case !failed:
		fmt.Fprintf(stderr, "voxeldb: %s\n", hider.Replace(strings.TrimSpace(err.Error())))
		if cmd != root {
			fmt.Fprintf(stderr, "Usage: %s\n", cmd.UseLine())
		}
		fmt.Fprintf(stderr, "Run \"%s --help\" for more.\n", cmd.CommandPath())
		return exitUsage
	case errors.Is(err, errReported):
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "voxeldb: interrupted; nothing was written")
	default:
		fmt.Fprintf(stderr, "voxeldb: %s\n", hider.Replace(err.Error()))
	}
	return exitFailed
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "voxeldb",
		Short: "Keep a voxel world in one file",
		Long: `Voxeldb keeps a voxel world in one file, and changes it in transactions. A world
may also be in PostgreSQL: give postgres://USER@HOST/DATABASE?world=NAME for its file.

A command that fails or is interrupted changes no file, unless it says so, and none
replaces one without --force. The exit code is 0 for success, 1 for failure and 2 for
wrong usage.`,
		Example: `  voxeldb import map.json world.db
  voxeldb fill world.db --from 0,1,0 --to 9,4,9 --block stone
  voxeldb render world.db -o map.png`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, cmd := range []*cobra.Command{
		createCommand(), importCommand(), exportCommand(),
		infoCommand(), dimensionsCommand(), blocksCommand(), peekCommand(),
		pokeCommand(), fillCommand(), applyCommand(), copyCommand(), pasteCommand(),
		historyCommand(), logCommand(), undoCommand(),
		renderCommand(), viewCommand(), backupCommand(), restoreCommand(),
		digestCommand(), diffCommand(), verifyCommand(), salvageCommand(),
		migrateCommand(), compactCommand(), trimCommand(), worldsCommand(),
	} {
		cmd.DisableFlagsInUseLine = true
		cmd.Flags().SortFlags = false
		markFailures(cmd)
		refuseURLs(cmd)
		root.AddCommand(cmd)
	}
	return root
}

// A failure is an error from a command's work. Every other error is from reading
// the command line, which includes a command's PreRunE.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func markFailures(cmd *cobra.Command) {
	work := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := work(cmd, args); err != nil {
			return failure{explainHistory(explainLock(err))}
		}
		return nil
	}
}

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("%s, file format %d", release, schema.FormatVersion)
}

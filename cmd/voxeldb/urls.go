package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxeldb/voxeldb/internal/base/dburl"
)

// worldArguments are the names of the arguments that may be a URL.
var worldArguments = []string{"WORLD", "A", "B", "URL"}

var errNotAWorld = errors.New("it cannot be a PostgreSQL URL, since the database holds only whole worlds")

func checkArgumentURL(name, arg string) error {
	if dburl.Is(arg) && !slices.Contains(worldArguments, name) {
		return fmt.Errorf("%s: %w", name, errNotAWorld)
	}
	return nil
}

const worldAnnotation = "voxeldb_world"

// worldFlags marks the flags that may be a URL.
func worldFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.Flags().SetAnnotation(name, worldAnnotation, []string{"true"}))
	}
}

// refuseURLs makes every other flag refuse one, so that it is never taken for a file's name, or printed.
// Players choose their own names, so --actor must take any.
func refuseURLs(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Annotations[worldAnnotation] == nil && f.Name != "actor" {
			f.Value = notURL{f.Value}
		}
	})
}

type notURL struct{ pflag.Value }

func (v notURL) Set(text string) error {
	if dburl.Is(text) {
		return errNotAWorld
	}
	return v.Value.Set(text)
}

// passwordHider takes the passwords out of a message that quotes the command line, as those of
// the parser do. A URL may start in the middle of an argument, as in --output=URL.
func passwordHider(args []string) *strings.Replacer {
	var pairs []string
	for _, arg := range args {
		for i := range arg {
			if url := arg[i:]; dburl.Is(url) {
				quoted, shown := strconv.Quote(url), dburl.Redact(url)
				pairs = append(pairs, url, shown, quoted[1:len(quoted)-1], shown)
				break
			}
		}
	}
	return strings.NewReplacer(pairs...)
}

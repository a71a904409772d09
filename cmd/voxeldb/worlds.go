package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
)

type worldList struct {
	Worlds []postgres.WorldInfo `json:"worlds"`
}

type worldChange struct {
	Action string `json:"action"`
	Name   string `json:"name"`
	To     string `json:"to,omitempty"` // the clone's name
}

func worldsCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "worlds URL [clone NAME NEW | drop NAME --force]",
		Short: "List, clone or drop the worlds in a PostgreSQL database",
		Long: `List the worlds in a PostgreSQL database, each with its size and the writer that holds it.

A clone is of the last durable commit, and is made by the server while the world runs.
Dropping cannot be undone, so it takes --force. A world in use is never dropped.`,
		Example: `  voxeldb worlds postgres://game@db.example/worlds
  voxeldb worlds postgres://game@db.example/worlds clone arena match-17
  voxeldb worlds postgres://game@db.example/worlds drop match-17 --force`,
		Args: func(cmd *cobra.Command, args []string) error { return checkWorldsArguments(cmd, args, force) },
		RunE: func(cmd *cobra.Command, args []string) error {
			u, err := dburl.Parse(args[0])
			if err != nil {
				return err
			}
			cluster, err := postgres.Connect(cmd.Context(), u.Database)
			if err != nil {
				return err
			}
			defer cluster.Pool.Close()
			if len(args) == 1 {
				return listWorlds(cmd, cluster)
			}
			return changeWorlds(cmd, cluster, args[1], args[2:])
		},
	}
	cmd.Flags().BoolVarP(&force, "force", "f", false, "drop the world for good")
	jsonFlag(cmd)
	return cmd
}

func checkWorldsArguments(cmd *cobra.Command, args []string, force bool) error {
	names, action := []string{"URL"}, ""
	if len(args) > 1 {
		switch action = args[1]; action {
		case "clone":
			names = append(names, action, "NAME", "NEW")
		case "drop":
			names = append(names, action, "NAME")
		default:
			return fmt.Errorf("after URL comes clone or drop, not %q", action)
		}
	}
	switch err := arguments(names...)(cmd, args); {
	case err != nil:
		return err
	case action == "drop" && !force:
		return errors.New("dropping a world cannot be undone; add --force to go ahead")
	case action != "drop" && force:
		return errors.New("--force goes with drop")
	}
	return nil
}

func listWorlds(cmd *cobra.Command, cluster *postgres.Cluster) error {
	worlds, err := withProgress(cmd, "Reading", func(store.Progress) ([]postgres.WorldInfo, error) { return cluster.List(cmd.Context()) })
	if err != nil {
		return err
	}
	return report(cmd, worldList{append([]postgres.WorldInfo{}, worlds...)}, func(w io.Writer, l worldList) {
		if len(l.Worlds) == 0 {
			fmt.Fprintln(w, "The database has no worlds.")
			return
		}
		fmt.Fprintln(w, "WORLD\tSIZE\tHOLDER")
		for _, world := range l.Worlds {
			fmt.Fprintf(w, "%s\t%s\t%s\n", printable(world.Name), byteSize(world.Bytes), cmp.Or(printable(world.Holder), "-"))
		}
	})
}

func changeWorlds(cmd *cobra.Command, cluster *postgres.Cluster, action string, names []string) error {
	c := worldChange{Action: action, Name: names[0]}
	done, err := withProgress(cmd, "Working", func(store.Progress) (string, error) {
		if action == "drop" {
			return fmt.Sprintf("Dropped world %q.", c.Name), cluster.Drop(cmd.Context(), c.Name)
		}
		c.To = names[1]
		return fmt.Sprintf("Cloned world %q as %q.", c.Name, c.To), cluster.Clone(cmd.Context(), c.Name, c.To)
	})
	switch {
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("a world called %q exists already; drop it first, or choose another name", c.To)
	case err != nil && cmd.Context().Err() != nil:
		return errors.New(`interrupted; the server may still finish, which "voxeldb worlds" will show`)
	case err != nil:
		return err
	}
	return report(cmd, c, func(w io.Writer, _ worldChange) { fmt.Fprintln(w, done) })
}

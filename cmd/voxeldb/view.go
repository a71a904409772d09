package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/admin/mapsource"
	"github.com/voxeldb/voxeldb/internal/admin/webmap"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
)

type viewFlags struct {
	listen string
	hosts  []string
}

func viewCommand() *cobra.Command {
	f := viewFlags{listen: "127.0.0.1:0"}
	cmd := &cobra.Command{
		Use:   "view WORLD [--listen HOST:PORT] [--host NAME]",
		Short: "Serve a live map of a world, with its past, to a browser",
		Long: `Print a URL, and serve a map there until Ctrl-C. It shows each column's block, components
and edits and, if the world keeps history, the past and what each actor did.

It only reads, and follows the world as its game starts, runs and stops. A running game must
have an admin socket, unless the world is in PostgreSQL. Whoever has the URL can see everything.`,
		Example: `  voxeldb view world.db
  voxeldb view world.db --listen 127.0.0.1:8080 --host map.example.com`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			source := mapsource.New(args[0])
			return errors.Join(f.run(cmd, args[0], source), source.Close())
		},
	}
	cmd.Flags().Var(parsed[string]{&f.listen, "HOST:PORT", listenAddress}, "listen", "the address to serve on (default: a free port of 127.0.0.1)")
	cmd.Flags().Var(repeated(&f.hosts, "NAME", notEmpty), "host", "also answer to this host name, such as a proxy's; may be repeated")
	return cmd
}

func listenAddress(text string) (string, error) {
	if _, _, err := net.SplitHostPort(text); err != nil {
		return "", errors.New("expected an address like 127.0.0.1:8080")
	}
	return text, nil
}

func (f *viewFlags) run(cmd *cobra.Command, path string, source mapdata.Source) error {
	_, err := mapdata.Describe.Ask(cmd.Context(), source, struct{}{})
	switch inUse := errors.Is(err, mapdata.ErrGone) && !dburl.Is(path) || errors.Is(err, errors.ErrUnsupported); {
	case inUse: // The map will work once that game stops.
		fmt.Fprintf(cmd.ErrOrStderr(), "voxeldb: %v\n", err)
	case err != nil:
		return explainOpen(path, err)
	}
	if host, _, _ := net.SplitHostPort(f.listen); host != "" {
		f.hosts = append(f.hosts, host)
	}
	handler, err := webmap.New(webmap.Config{Source: source, Path: path, Hosts: f.hosts})
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", f.listen)
	if err != nil {
		return err
	}
	address := *listener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		fmt.Fprintln(cmd.ErrOrStderr(), "Other machines can connect, and the connection is not encrypted.")
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "http://%v/%s/\n", &address, handler.Token())
	fmt.Fprintln(cmd.ErrOrStderr(), "Open that URL in a browser. Ctrl-C stops the map.")
	return serveUntilDone(cmd.Context(), listener, handler)
}

// serveUntilDone returns once ctx is done, and the requests that this cancels have ended.
func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil { // A browser may keep a connection on which it has sent nothing.
		return server.Close()
	}
	return nil
}

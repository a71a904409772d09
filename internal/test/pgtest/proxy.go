package pgtest

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

// A Fault is what a [Proxy] does to the next batch that it carries.
type Fault int32

// The faults. The first three close the connection.
const (
	CutBefore Fault = 1 + iota // the server gets none of it
	CutDuring                  // the server gets half
	CutAfter                   // the server commits, and its answer is lost
	// Stall keeps back the end of the message, and leaves the connection open. The server
	// has then run the statement, and holds its lock.
	Stall
)

// A Proxy stands between a test and its server, on 127.0.0.1.
type Proxy struct {
	URL string
	// Delay is added to each round trip, in nanoseconds.
	Delay      atomic.Int64
	RoundTrips atomic.Int64
	// Down makes it close each connection that has anything to say.
	Down atomic.Bool

	fault   atomic.Int32
	running sync.WaitGroup
}

// Inject has the next batch meet a fault.
func (p *Proxy) Inject(f Fault) { p.fault.Store(int32(f)) }

// Injected reports whether the last fault has happened.
func (p *Proxy) Injected() bool { return p.fault.Load() == 0 }

// NewProxy returns a proxy to the server at a URL, which lasts until the test ends.
func NewProxy(t testing.TB, server string) *Proxy {
	t.Helper()
	config, err := pgconn.ParseConfig(server)
	storetest.Check(t, err)
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	storetest.Check(t, err)
	u, err := url.Parse(server)
	storetest.Check(t, err)
	query := u.Query()
	query.Del("host")
	query.Del("port")
	query.Set("sslmode", "disable")
	u.Host, u.RawQuery = listener.Addr().String(), query.Encode()

	p := &Proxy{URL: u.String()}
	var conns []net.Conn
	accepted := make(chan struct{})
	go func() {
		defer close(accepted)
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if backend, err := net.Dial(network, address); err != nil {
				_ = client.Close()
			} else {
				conns = append(conns, client, backend)
				p.connect(client, backend)
			}
		}
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		<-accepted
		for _, conn := range conns {
			_ = conn.Close()
		}
		p.running.Wait()
	})
	return p
}

func (p *Proxy) connect(client, server net.Conn) {
	var asked, muted atomic.Bool
	hangUp := func() { _, _ = client.Close(), server.Close() }
	p.running.Go(func() {
		defer hangUp()
		for data := range reads(server) {
			if muted.Load() {
				return
			}
			asked.Store(false)
			_, _ = client.Write(data)
		}
	})
	p.running.Go(func() {
		defer hangUp()
		for data := range reads(client) {
			if !asked.Swap(true) {
				p.RoundTrips.Add(1)
				time.Sleep(time.Duration(p.Delay.Load()))
			}
			var fault Fault
			if bytes.Contains(data, []byte("FROM voxeldb_apply")) {
				fault = Fault(p.fault.Swap(0))
			}
			const syncMessageBytes = 5
			switch {
			case fault == CutBefore || p.Down.Load():
				return
			case fault == CutDuring:
				_, _ = server.Write(data[:len(data)/2])
				return
			case fault == Stall:
				_, _ = server.Write(data[:len(data)-syncMessageBytes])
				_, _ = io.Copy(io.Discard, client)
				return
			case fault == CutAfter:
				muted.Store(true)
			}
			_, _ = server.Write(data)
		}
	})
}

func reads(conn net.Conn) func(func([]byte) bool) {
	return func(yield func([]byte) bool) {
		for buffer := make([]byte, 256<<10); ; {
			if n, err := conn.Read(buffer); err != nil || !yield(buffer[:n]) {
				return
			}
		}
	}
}

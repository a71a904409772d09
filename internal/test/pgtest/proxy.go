package pgtest

import (
	"bytes"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

// A Fault is what a [Proxy] does to a statement that it carries.
type Fault int32

// The faults. All but the last close the connection.
const (
	CutBefore Fault = 1 + iota // the server gets none of it
	CutDuring                  // the server gets half
	CutAfter                   // the server commits, and its answer is lost
	// PanicAfter lets the server commit, and answers as one does that crashes in syncing its log.
	PanicAfter
	FatalAfter // the same, but the error ends only the session
	// Stall keeps back the end of the message, and the server never hears from that client
	// again. It has then run the statement, and holds its lock.
	Stall
)

// A Proxy stands between a test and its server, on 127.0.0.1.
type Proxy struct {
	URL string
	// Delay is added to each round trip, in nanoseconds.
	Delay      atomic.Int64
	RoundTrips atomic.Int64
	Answered   atomic.Int64 // bytes from the server
	// Down makes it close each connection that has anything to say.
	Down atomic.Bool

	fault    atomic.Pointer[injection]
	silences atomic.Int32
	running  sync.WaitGroup
	stop     func()
}

type injection struct {
	Fault
	statement string
}

// Inject has the next batch meet a fault.
func (p *Proxy) Inject(f Fault) { p.InjectAt("FROM voxeldb_apply", f) }

// InjectAt has the next statement that contains some text meet a fault.
func (p *Proxy) InjectAt(statement string, f Fault) { p.fault.Store(&injection{f, statement}) }

// Silence makes the connections that are open now carry nothing more, as when a host has
// lost power. New ones work.
func (p *Proxy) Silence() { p.silences.Add(1) }

// Injected reports whether the last fault has happened.
func (p *Proxy) Injected() bool { return p.fault.Load() == nil }

// NewProxy returns a proxy to the server at a URL, which lasts until the test ends.
func NewProxy(t testing.TB, server string) *Proxy {
	t.Helper()
	p, err := StartProxy(server)
	storetest.Check(t, err)
	t.Cleanup(p.Close)
	return p
}

// Close ends the proxy's connections, and waits for its goroutines.
func (p *Proxy) Close() { p.stop() }

// StartProxy is [NewProxy] outside a test. The caller must close it.
func StartProxy(server string) (*Proxy, error) {
	u, err := parseURL(server)
	if err != nil {
		return nil, err
	}
	config, err := pgconn.ParseConfig(server)
	if err != nil {
		return nil, err
	}
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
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
	p.stop = func() {
		_ = listener.Close()
		<-accepted
		for _, conn := range conns {
			_ = conn.Close()
		}
		p.running.Wait()
	}
	return p, nil
}

func (p *Proxy) connect(client, server net.Conn) {
	var asked atomic.Bool
	var met atomic.Int32 // the Fault of the last statement
	silences := p.silences.Load()
	p.running.Go(func() {
		defer func() { _ = client.Close() }()
		for data := range reads(server) {
			switch fault := Fault(met.Load()); fault {
			case PanicAfter, FatalAfter:
				severity := map[Fault]string{PanicAfter: "PANIC", FatalAfter: "FATAL"}[fault]
				crash, _ := (&pgproto3.ErrorResponse{Severity: severity, SeverityUnlocalized: severity, Code: "58030", Message: "could not fsync"}).Encode(nil)
				_, _ = client.Write(crash)
				return
			case CutAfter:
				return
			}
			asked.Store(false)
			p.Answered.Add(int64(len(data)))
			_, _ = client.Write(data)
		}
	})
	p.running.Go(func() {
		defer func() {
			if _ = client.Close(); Fault(met.Load()) != Stall {
				_ = server.Close()
			}
		}()
		for data := range reads(client) {
			if p.silences.Load() != silences {
				continue
			}
			if !asked.Swap(true) {
				p.RoundTrips.Add(1)
				time.Sleep(time.Duration(p.Delay.Load()))
			}
			fault := p.faultFor(data)
			met.Store(int32(fault))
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
			}
			_, _ = server.Write(data)
		}
	})
}

// faultFor returns the fault that some data from a client must meet, or 0.
func (p *Proxy) faultFor(data []byte) Fault {
	if next := p.fault.Load(); next != nil && bytes.Contains(data, []byte(next.statement)) && p.fault.CompareAndSwap(next, nil) {
		return next.Fault
	}
	return 0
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

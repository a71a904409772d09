package serial

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
)

// An access is one read or write of a register.
type access struct {
	register register
	value    value
	write    bool
}

// A transaction is what one Update, View or backup did.
type transaction struct {
	read      uint64 // the commit that it said it read
	accesses  []access
	committed bool
}

func start(tx *store.Tx) (*transaction, error) {
	commit, err := commitOf(tx)
	if err != nil {
		return nil, err
	}
	return &transaction{read: commit}, nil
}

func (x *transaction) get(tx *store.Tx, r register) error {
	v, err := r.read(tx)
	if err == nil {
		x.accesses = append(x.accesses, access{r, v, false})
	}
	return err
}

func (x *transaction) set(tx *store.Tx, r register, v value) error {
	x.accesses = append(x.accesses, access{r, v, true})
	return r.write(tx, v)
}

type state struct {
	commit uint64
	values [registers]value
}

// oneAtATime is a world in which each transaction is a single step.
var oneAtATime = porcupine.Model{
	Init: func() any { return state{} },
	Step: func(before, input, _ any) (bool, any) {
		s, x := before.(state), input.(*transaction)
		possible := x.read == s.commit
		for _, a := range x.accesses {
			if a.write {
				s.values[a.register] = a.value
			}
			possible = possible && s.values[a.register] == a.value
		}
		if !x.committed {
			return possible, before
		}
		s.commit++
		return possible, s
	},
}

// A schedule is a set of transactions with the order of their calls and returns: what a
// linearizability checker calls a history. It is safe for concurrent use.
type schedule struct {
	clock atomic.Int64

	mu         sync.Mutex
	operations []porcupine.Operation
}

// begin returns a function to call as soon as the transaction has returned.
func (h *schedule) begin() (end func(*transaction)) {
	called := h.clock.Add(1)
	return func(x *transaction) {
		returned := h.clock.Add(1)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.operations = append(h.operations, porcupine.Operation{Input: x, Call: called, Return: returned})
	}
}

func (h *schedule) strictlySerializable() bool {
	return porcupine.CheckOperations(oneAtATime, h.operations)
}

func TestTheCheckerRefusesAnomalies(t *testing.T) {
	both := transaction{0, []access{{0, 1, true}, {1, 1, true}}, true}
	for name, c := range map[string]struct {
		other      transaction
		concurrent bool
		want       bool
	}{
		"an old read that overlaps": {transaction{0, []access{{0, 0, false}}, false}, true, true},
		"a stale read":              {transaction{0, []access{{0, 0, false}}, false}, false, false},
		"half a commit":             {transaction{1, []access{{0, 1, false}, {1, 0, false}}, false}, true, false},
		"a lost update":             {transaction{1, []access{{0, 0, false}, {0, 2, true}}, true}, true, false},
	} {
		var h schedule
		end := h.begin()
		if !c.concurrent {
			end(&both)
		}
		h.begin()(&c.other)
		if c.concurrent {
			end(&both)
		}
		storetest.Equal(t, name, h.strictlySerializable(), c.want)
	}
}

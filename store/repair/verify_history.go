package repair

import (
	"fmt"

	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/tail"
)

// history returns the inspector of the history's state, runs and segments. That each of
// them decodes is checked as it is read.
func (v *verifier) history() inspector {
	mismatch := func(format string, args ...any) {
		v.note(Finding{Problem: Mismatch, Place: Place{Kind: History}, Detail: fmt.Sprintf(format, args...)})
	}
	stored, ok := v.get(past.StateKey)
	state, _ := past.DecodeState(item.As[item.Bytes](stored)) // get has checked it
	if ok && state == nil {
		noted := false
		return inspector{item: func(item.Key, item.Value) {
			if !noted {
				mismatch("it has edits, but its state is absent")
			}
			noted = true
		}}
	}
	if state != nil && v.header.Version != 0 {
		v.passes(Meta, v.header.Version.Check(past.StateKey))
	}
	if state.Rule() == nil {
		return inspector{}
	}
	c := &historyCheck{State: state, mismatch: mismatch}
	if list, ok := v.get(past.TailKey); ok {
		c.checkTail(item.As[*tail.List](list), v.Commit)
	}
	c.readRuns(v.get)
	return inspector{item: c.segment, unknown: func(_, _ item.Key) { c.incomplete = true }, end: c.end}
}

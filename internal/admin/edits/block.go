package edits

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// Block returns the id that a person means by a name or a number. An id needs no
// name, but a name must be in the table: the error for one that is not suggests
// near ones.
func Block(table *schema.BlockTable, nameOrID string) (voxel.BlockID, error) {
	if isNumber(nameOrID) {
		id, err := textio.Int(nameOrID)
		if err != nil || id < 0 || id > math.MaxUint16 {
			return 0, fmt.Errorf("block id %s is not a whole number from 0 to %d", textio.Quote(nameOrID), math.MaxUint16)
		}
		return voxel.BlockID(id), nil
	}
	for _, name := range [...]string{nameOrID, strings.TrimSpace(nameOrID)} {
		if id, found := table.Lookup(name); found {
			return id, nil
		}
	}
	if strings.TrimSpace(nameOrID) == "" {
		return 0, errors.New("the block is empty; give a name or an id")
	}
	if near := NearNames(blockNames(table), nameOrID); len(near) > 0 {
		return 0, fmt.Errorf("unknown block %s; did you mean %s?", textio.Quote(nameOrID), strings.Join(near, " or "))
	}
	return 0, fmt.Errorf(`unknown block %s; use an id, or name it first with the "voxeldb apply" line {"define":%[1]s}`, textio.Quote(nameOrID))
}

func isNumber(s string) bool {
	s = strings.TrimSpace(s)
	if s == "" || strings.Trim(s, "0123456789+-.eE") != "" {
		return false
	}
	_, err := strconv.ParseFloat(s, 64)
	return !errors.Is(err, strconv.ErrSyntax)
}

func blockNames(table *schema.BlockTable) (names []string) {
	for t := range table.All() {
		names = append(names, t.Name)
	}
	if _, renamed := table.Type(voxel.Air); !renamed {
		names = append(names, "air")
	}
	return names
}

// NearNames returns, quoted, the few names that are most like a wrong one.
func NearNames(known []string, wrong string) []string {
	const most, longest = 3, 100
	if wrong = strings.ToLower(strings.TrimSpace(wrong)); len(wrong) > longest {
		return nil
	}
	type candidate struct {
		name string
		cost int
	}
	var near []candidate
	for _, name := range known {
		full := strings.ToLower(name)
		stateless := blockname.Stateless(full)
		bare := stateless[strings.LastIndex(stateless, ":")+1:]
		typos := min(distance(wrong, full), distance(wrong, stateless), distance(wrong, bare))
		if typos <= max(len(wrong)/3, 1) {
			near = append(near, candidate{name, typos})
		} else if strings.Contains(full, wrong) {
			near = append(near, candidate{name, len(full)})
		}
	}
	slices.SortStableFunc(near, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) })
	var names []string
	for _, c := range near[:min(len(near), most)] {
		names = append(names, strconv.Quote(c.name))
	}
	return names
}

// distance counts the insertions, deletions, changes and swaps of bytes between a and b.
func distance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = 1 + min(last[j], last[j+1], row[j])
			if a[i] == b[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

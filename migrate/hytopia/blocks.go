package hytopia

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/voxel"
)

const maxRotation = 23

// A block is what one value of the blocks object means.
type block struct {
	cell        voxel.Cell
	fields      components.Raw // its fieldsComponent, if it needs one
	spelling    spelling
	badRotation bool
}

func (m *importer) readBlock(key string, at position) error {
	v, err := m.scanner.value()
	if err != nil {
		return err
	}
	p, truncated, err := parsePosition(key)
	var b block
	if err == nil {
		b, err = m.values.parse(v)
	}
	if err != nil {
		return m.damaged("block "+textio.Quote(key), at, err)
	}
	if truncated {
		m.stats.fractions.Add(textio.Quote(key))
	}
	if b.badRotation {
		m.stats.badRotations.Add(textio.Quote(key))
	}
	switch m.blocks.add(p, b); {
	case m.blocks.full(m.budget):
		return m.storeBlocks()
	case m.blocks.dense(m.budget):
		return m.startStoring()
	}
	return nil
}

// parsePosition reads "x,y,z". Like the game, it cuts fractions toward zero.
func parsePosition(key string) (p voxel.Pos, truncated bool, err error) {
	if strings.Count(key, ",") != 2 {
		return p, false, errors.New(`the key is not "x,y,z"`)
	}
	var xyz [3]int
	for i := range xyz {
		var text string
		text, key, _ = strings.Cut(key, ",")
		n, err := textio.Int(text)
		f := float64(n)
		if errors.Is(err, textio.ErrFraction) {
			f, err = strconv.ParseFloat(strings.TrimSpace(text), 64)
			f, truncated = math.Trunc(f), true
		}
		if err != nil {
			return p, false, fmt.Errorf("coordinate %w", err)
		}
		if f < math.MinInt32 || f > math.MaxInt32 {
			return p, false, fmt.Errorf("coordinate %s does not fit in 32 bits", textio.Quote(text))
		}
		xyz[i] = int(f)
	}
	return voxel.At(xyz[0], xyz[1], xyz[2]), truncated, nil
}

// blockValues remembers short values by their text, since a map has millions of
// values but few different ones.
type blockValues struct{ known map[string]block }

func (c *blockValues) parse(v value) (block, error) {
	const maxKnown, maxText = 1 << 14, 256
	if b, found := c.known[string(v.text)]; found {
		return b, nil
	}
	b, err := parseBlock(v)
	if err == nil && len(v.text) <= maxText {
		if c.known == nil || len(c.known) == maxKnown {
			c.known = map[string]block{}
		}
		c.known[string(v.text)] = b
	}
	return b, err
}

func parseBlock(v value) (b block, err error) {
	if err := v.check(); err != nil {
		return b, err
	}
	if v.text[0] == '{' {
		return parseBlockObject(v)
	}
	id, err := parseID(v.text)
	if b.cell = voxel.Block(id); err == nil && id == voxel.Air {
		b.spelling = bareZero
	}
	return b, err
}

func parseBlockObject(v value) (b block, err error) {
	rest, err := v.fields()
	if err != nil {
		return b, err
	}
	id, err := rest.takeID("i")
	if err != nil {
		return b, err
	}
	b.cell = voxel.Block(id)
	text, found := rest["r"]
	r, notWhole := wholeNumber(text)
	switch {
	case !found && len(rest) == 0:
		b.spelling = onlyID.of(id)
	case !found:
	case notWhole != nil || r < 0 || r > maxRotation:
		b.badRotation = true
	case r == 0 && len(rest) == 1:
		b.spelling = unrotated.of(id)
		delete(rest, "r")
	case r > 0 && id != voxel.Air:
		b.cell = b.cell.WithMeta(uint8(r))
		delete(rest, "r")
	}
	if len(rest) > 0 {
		b.fields, err = rest.pack()
	}
	return b, err
}

package webmap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
)

var errBadRequest = errors.New("bad request")

// params reads the parameters of a request, and keeps the first error.
type params struct {
	values url.Values
	err    error
}

func (p *params) fail(name, must string) {
	p.err = cmp.Or(p.err, fmt.Errorf("%w: %s must be %s", errBadRequest, name, must))
}

// optional returns nil for a parameter that is missing or empty.
func optional[T int | int64 | uint64](p *params, name string, least, most int64) *T {
	if p.values.Get(name) == "" {
		return nil
	}
	return new(T(p.number(name, least, most)))
}

func (p *params) number(name string, least, most int64) int64 {
	n, err := strconv.ParseInt(p.values.Get(name), 10, 64)
	if err != nil || n < least || n > most {
		p.fail(name, fmt.Sprintf("a whole number from %d to %d", least, most))
	}
	return n
}

func (p *params) checkName(name, value string) string {
	if len(value) > components.MaxNameBytes {
		p.fail(name, fmt.Sprintf("at most %d bytes", components.MaxNameBytes))
	}
	return value
}

func (p *params) dimension() string { return p.checkName("dimension", p.values.Get("dimension")) }

func (p *params) layer() mapdata.Layer {
	return mapdata.Layer{
		Dimension: p.dimension(),
		Below:     optional[int](p, "below", math.MinInt32, math.MaxInt32),
		At:        optional[uint64](p, "at", 0, math.MaxInt64),
	}
}

// lastTime is the end of the year 9999, after which a command could not name a time.
const lastTime = 253402300799

func (p *params) selection() mapdata.Selection {
	actor, err := url.PathUnescape(p.values.Get("actor"))
	if err != nil || actor == "" {
		p.fail("actor", "the id of an actor")
	}
	s := mapdata.Selection{
		Dimension: p.dimension(), Actor: p.checkName("actor", actor),
		Since: optional[int64](p, "since", 0, lastTime), Until: optional[int64](p, "until", 0, lastTime),
	}
	if s.Since != nil && s.Until != nil && *s.Since > *s.Until {
		p.fail("since", "no later than until")
	}
	return s
}

func (p *params) position() position {
	const farthest = 1 << 31 // Its blocks fit in 64 bits at any zoom.
	return position{mapdata.Zoom(p.number("zoom", 0, MaxZoom)), p.number("x", -farthest, farthest), p.number("z", -farthest, farthest)}
}

// ask sends a query, unless a parameter was wrong.
func ask[Request, Answer any](ctx context.Context, h *Handler, p *params, q mapdata.Query[Request, Answer], req Request) (answer Answer, err error) {
	if p.err != nil {
		return answer, p.err
	}
	return q.Ask(ctx, h.source, req)
}

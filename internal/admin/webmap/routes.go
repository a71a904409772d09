package webmap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

type route struct {
	serve func(*Handler, context.Context, *params) (response, error)
	quick bool
}

var routes = map[string]route{
	"world":     {asJSON((*Handler).world), true},
	"changes":   {asJSON((*Handler).changes), true},
	"block":     {asJSON((*Handler).block), true},
	"commit":    {asJSON((*Handler).commit), true},
	"extent":    {asJSON((*Handler).extent), false},
	"column":    {asJSON((*Handler).column), false},
	"actors":    {asJSON((*Handler).actors), false},
	"undo":      {asJSON((*Handler).undo), false},
	"tile":      {(*Handler).tile, false},
	"highlight": {(*Handler).highlight, false},
}

// A keeper is a source that opens its world once for the requests that overlap.
type keeper interface{ Keep() (release func()) }

func (h *Handler) serveAPI(r *http.Request, name string) response {
	route, known := routes[name]
	if !known {
		return failure(fmt.Errorf("%w: the API has no %.64q", errBadRequest, name))
	}
	if k, ok := h.source.(keeper); ok {
		defer k.Keep()()
	}
	g := h.slow
	if route.quick {
		g = h.quick
	}
	resp, err := g.run(r.Context(), func() (response, error) { return route.serve(h, r.Context(), &params{values: r.URL.Query()}) })
	if err != nil {
		return failure(err)
	}
	return resp
}

func asJSON[T any](answer func(*Handler, context.Context, *params) (T, error)) func(*Handler, context.Context, *params) (response, error) {
	return func(h *Handler, ctx context.Context, p *params) (response, error) {
		v, err := answer(h, ctx, p)
		if err != nil {
			return response{}, err
		}
		return jsonResponse(http.StatusOK, v)
	}
}

func jsonResponse[T any](status int, v T) (response, error) {
	body, err := json.Marshal(v)
	return response{status: status, contentType: "application/json", body: body}, err
}

// kinds classify an error by the first of them that it matches.
var kinds = []struct {
	kind   Kind
	status int
	causes []error
}{
	{BadRequest, http.StatusBadRequest, []error{errBadRequest, store.ErrOutOfBounds}},
	{Upgrade, http.StatusNotImplemented, []error{errors.ErrUnsupported}},
	{Gone, http.StatusBadGateway, []error{mapdata.ErrGone, store.ErrClosed, store.ErrNotWorld, fs.ErrNotExist}},
	{NoDimension, http.StatusNotFound, []error{store.ErrNoDimension}},
	{HistoryOff, http.StatusConflict, []error{history.ErrOff}},
	{Expired, http.StatusGone, []error{history.ErrNotKept, store.ErrUnknownCursor}},
	{Damaged, http.StatusInternalServerError, []error{store.ErrCorrupt}},
	{Busy, http.StatusServiceUnavailable, []error{errBusy, store.ErrSnapshotTooOld, context.Canceled}},
}

func classify(err error) (Kind, int) {
	for _, k := range kinds {
		for _, cause := range k.causes {
			if errors.Is(err, cause) {
				return k.kind, k.status
			}
		}
	}
	return Failed, http.StatusInternalServerError
}

func failure(err error) response {
	kind, status := classify(err)
	resp, _ := jsonResponse(status, Error{kind, err.Error()}) // Strings always have an encoding.
	return resp
}

// Package webmap serves the map of a world to a browser: the page, and the API that it calls.
//
// Everything is under PREFIX/TOKEN/, and only GET and HEAD are allowed. This file is the whole API:
//
//	api/world                                              World
//	api/extent?dimension                                   Extent
//	api/tile?dimension&below&at&zoom&x&z                   a tile
//	api/changes?dimension&since                            Changes
//	api/block?dimension&below&at&x&z                       Surface
//	api/column?dimension&below&at&x&z                      Column
//	api/commit?time                                        Commit
//	api/actors                                             Actors
//	api/highlight?dimension&actor&since&until&zoom&x&z     a tile, which is opaque where the actor edited
//	api/undo?dimension&actor&since&until                   Undo
//
// The dimension is a name, and empty for the main one. Below is a y, as in [store.RenderOptions],
// and at is the number of a past commit; both are optional. An actor is an [Actor.ID]. Times are
// Unix seconds, and a period includes both of its ends, either of which may be left out. On a
// wrapped axis any x or z is valid. A failure is an [Error].
//
// A tile is a PNG of [TileSize] pixels each way, or status 204 if there is nothing to draw. At
// zoom n a pixel is 2ⁿ blocks, and tile (x, z) starts at block (x, z)·TileSize·2ⁿ. Either answer
// may have a [PartialHeader] or a [DamagedHeader].
package webmap

import (
	"encoding/json"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
)

const (
	// TileSize is the width and the height of a tile, in pixels.
	TileSize = 256
	// MaxZoom is the zoom at which all 32-bit coordinates are two tiles each way.
	MaxZoom = mapdata.MaxZoom

	// PartialHeader marks a tile that needs more work than one request may do. The page shows
	// it and asks again. Each request continues from the one before.
	PartialHeader = "Voxeldb-Partial"
	// DamagedHeader marks a tile in which some land could not be read. That land is hatched.
	DamagedHeader = "Voxeldb-Damaged"
)

// An Error is the body of every answer of the API whose status is 400 or more.
type Error struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"` // for people
}

// A Kind is a class of errors that the page treats alike.
type Kind string

// The kinds of error, and their statuses.
const (
	BadRequest  Kind = "badRequest"  // 400
	NoDimension Kind = "noDimension" // 404
	HistoryOff  Kind = "historyOff"  // 409
	Expired     Kind = "expired"     // 410: the history does not have that commit or time
	Damaged     Kind = "damaged"     // 500
	Failed      Kind = "failed"      // 500: anything else
	Upgrade     Kind = "upgrade"     // 501: the game's voxeldb is too old
	Gone        Kind = "gone"        // 502: the world cannot be reached now, but may come back
	Busy        Kind = "busy"        // 503: ask again in a moment
)

// World describes the whole world.
type World struct {
	Name       string      `json:"name"`
	Dimensions []Dimension `json:"dimensions"` // the main one is first
	Cursor     string      `json:"cursor"`     // opaque; the first since of api/changes
	History    *History    `json:"history"`    // null if it is off or damaged
	// HistoryHint is one line that says why History is null, and how to turn it on.
	HistoryHint string `json:"historyHint,omitempty"`
}

// A Dimension is the name and the shape of one dimension.
type Dimension struct {
	Name  string `json:"name"`
	WrapX int    `json:"wrapX"` // 0 if the axis does not wrap
	WrapZ int    `json:"wrapZ"`
	MinY  *int   `json:"minY"` // the lowest y; null if the height is unbounded
	MaxY  *int   `json:"maxY"` // one more than the highest
}

// History is the period that api/commit accepts.
type History struct {
	Oldest int64 `json:"oldest"`
	Newest int64 `json:"newest"` // now, by the viewer's clock
}

// A Box is the columns from its minimum up to, but not including, its maximum.
type Box struct {
	MinX int64 `json:"minX"`
	MinZ int64 `json:"minZ"`
	MaxX int64 `json:"maxX"`
	MaxZ int64 `json:"maxZ"`
}

// Extent says where a dimension has land. Both boxes are null if it has none. On a wrapped axis
// they may cross the seam, and then reach outside [0, size).
type Extent struct {
	All   *Box `json:"all"`
	Start *Box `json:"start"` // the largest cluster of what is stored
}

// Changes says what has changed in a dimension since a cursor.
type Changes struct {
	Cursor string `json:"cursor"` // the next since
	// Boxes hold every pixel of zoom 0 that may have changed, in the land or in a highlight. At zoom n, widen
	// them by at least 2ⁿ⁺¹ blocks, as shading reads the nearby pixels. On a wrapped axis they stand for every lap.
	Boxes []Box `json:"boxes"`
	// Reset means that anything may have changed: fetch api/world and every tile again. It is set
	// for a world that was replaced or restored, and when the colours of blocks change.
	Reset bool `json:"reset"`
	// World means that the dimensions changed, or that history was turned on or off: fetch api/world again.
	World   bool     `json:"world"`
	History *History `json:"history"` // as in World
}

// A Block is an id and its name, which is empty if it has none.
type Block struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// Surface is the block that the map shows for a column.
type Surface struct {
	X     int    `json:"x"` // wrapped, as Z is
	Z     int    `json:"z"`
	Y     int    `json:"y"`
	Block *Block `json:"block"` // null if the map shows none, and Y is then 0
}

// Column describes a column in detail.
type Column struct {
	Surface
	Meta int `json:"meta"`
	// The light is that of the cell above the block, which is what falls on it.
	Sunlight   int `json:"sunlight"`
	Blocklight int `json:"blocklight"`

	Components     []Component `json:"components"`     // of the column's cells from the top, and then of the block's chunk
	MoreComponents bool        `json:"moreComponents"` // some were left out
	Edits          []Edit      `json:"edits"`          // the latest at any height, from the newest; none without history
	MoreEdits      bool        `json:"moreEdits"`
	Problems       []string    `json:"problems"` // messages about the parts that could not be read
}

// A Component is a named value of a cell or a chunk.
type Component struct {
	Name  string          `json:"name"`
	Y     *int            `json:"y"`               // of its cell; null for the chunk's own
	Block *Block          `json:"block"`           // in that cell
	Bytes int             `json:"bytes"`           // its stored size
	Value json.RawMessage `json:"value,omitempty"` // any JSON; absent if it is too large to show
}

// An Edit is one write to one cell.
type Edit struct {
	Actor      Actor    `json:"actor"` // both fields are empty if it is anonymous
	Time       int64    `json:"time"`
	Commit     uint64   `json:"commit"`
	Y          int      `json:"y"`
	Before     *Block   `json:"before"` // null if it was damaged
	After      Block    `json:"after"`
	Components []string `json:"components"` // the names of the first few that changed
	Undo       bool     `json:"undo"`
}

// Commit is the commit that was the newest at a time.
type Commit struct {
	Commit uint64 `json:"commit"`
}

// An Actor is someone who has edits in the history.
type Actor struct {
	Name string `json:"name"` // to show
	ID   string `json:"id"`   // to send back: the name, percent-encoded, since it need not be UTF-8
}

// Actors lists the actors of all dimensions, in the order of their names.
type Actors struct {
	Actors []Actor `json:"actors"`
	More   bool    `json:"more"` // some were left out
}

// Undo describes an actor's edits in a period.
type Undo struct {
	Edits   int64  `json:"edits"`
	More    bool   `json:"more"`    // counting stopped early, so Edits and Box cover only the newest
	Box     *Box   `json:"box"`     // null if there are none
	Command string `json:"command"` // the dry run of their undo, quoted for a POSIX shell or, on Windows, for PowerShell
}

package chunkstories

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/internal/mutf8"
)

// wrappedPrefix starts the name of a component that JSON cannot hold, whose data is
// its msgpack in base64. The game drops a component whose name it does not know,
// whereas under the real name it would misread the data.
const wrappedPrefix = "msgpack/"

func parseList(encoded []byte) (value, error) {
	text, err := mutf8.Decode(string(encoded))
	if err != nil {
		return value{}, err
	}
	list, err := parseJSON(text)
	if err == nil && list.kind != arrayKind {
		err = errors.New("the JSON is not an array")
	}
	return list, err
}

func (c *content) readJSONComponents(encoded []byte) error {
	cells, err := parseList(encoded)
	if err != nil {
		return err
	}
	for _, cell := range cells.items {
		index, ok := cell.get("index").number()
		list := cell.get("components")
		switch {
		case !ok || list.kind != arrayKind:
			return errors.New(`an entry lacks the number "index" or the array "components"`)
		case index != math.Trunc(index) || index < 0 || index >= chunk.Volume:
			return indexError(index)
		}
		for _, item := range list.items {
			name, raw, err := packComponent(item.get("name").text, item.get("data"))
			if err == nil {
				err = c.put(int(index), name, raw)
			}
			if err != nil {
				return fmt.Errorf("cell index %v: component %s: %w", index, textio.Quote(name), err)
			}
		}
	}
	return nil
}

func packComponent(name string, data *value) (string, components.Raw, error) {
	if inner, wrapped := strings.CutPrefix(name, wrappedPrefix); wrapped {
		if raw, err := base64.StdEncoding.DecodeString(data.text); err == nil && components.Raw(raw).Validate() == nil {
			return inner, raw, nil
		}
	}
	raw, err := data.pack()
	return name, raw, err
}

func (c *content) readJSONEntities(encoded []byte) error {
	list, err := parseList(encoded)
	if err != nil || len(list.items) == 0 {
		return err
	}
	raw, err := list.pack()
	if err != nil {
		return err
	}
	return c.putEntities(entitiesComponent, len(list.items), raw)
}

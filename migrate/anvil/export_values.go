package anvil

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/rawnbt"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

// storedNBT returns a stored value as a T. Packed NBT keeps its types. Any other value,
// such as one that was written as JSON, gets the types of [guessNBT].
func storedNBT[T nbt.Value](stored components.Raw) (t T, err error) {
	v, err := nbt.Unpack(stored)
	if err != nil {
		var plain any
		if err = stored.Decode(&plain); err == nil {
			v, err = guessNBT(plain)
		}
	}
	t, ok := v.(T)
	if err == nil && !ok {
		err = fmt.Errorf("it has type %s, not %s", typeName(v), typeName(t))
	}
	return t, err
}

// guessNBT makes a whole number an Int, or a Long if it needs one, any other number a
// Double, and a boolean a Byte. The game converts between the types of numbers.
func guessNBT(plain any) (nbt.Value, error) {
	switch v := plain.(type) {
	case bool:
		if v {
			return nbt.Byte(1), nil
		}
		return nbt.Byte(0), nil
	case int64:
		if v == int64(int32(v)) {
			return nbt.Int(v), nil
		}
		return nbt.Long(v), nil
	case float64:
		return nbt.Double(v), nil
	case string:
		return nbt.String(v), nil
	case []byte:
		return nbt.ByteArray(v), nil
	case []any:
		return guessList(v)
	case map[string]any:
		return guessCompound(v)
	case nil:
		return nil, errors.New("NBT has no null")
	}
	return nil, fmt.Errorf("NBT has no type for a %T", plain)
}

// guessList gives numbers of several types the widest of them.
func guessList(items []any) (list nbt.List, err error) {
	list = make(nbt.List, len(items))
	for i, item := range items {
		if list[i], err = guessNBT(item); err != nil {
			return nil, err
		}
	}
	anyDouble, anyLong := slices.ContainsFunc(list, is[nbt.Double]), slices.ContainsFunc(list, is[nbt.Long])
	for i, item := range items {
		if n, whole := item.(int64); whole && anyDouble {
			list[i] = nbt.Double(n)
		} else if whole && anyLong {
			list[i] = nbt.Long(n)
		}
		if typeName(list[i]) != typeName(list[0]) {
			return nil, fmt.Errorf("a list mixes the types %s and %s", typeName(list[0]), typeName(list[i]))
		}
	}
	return list, nil
}

func is[T nbt.Value](v nbt.Value) bool {
	_, ok := v.(T)
	return ok
}

// guessCompound reads the maps that [nbt.Pack] makes of arrays as those arrays.
func guessCompound(values map[string]any) (nbt.Value, error) {
	if items, found := values[rawnbt.IntArrayKey].([]any); found && len(values) == 1 {
		return guessArray[nbt.IntArray](items)
	}
	if items, found := values[rawnbt.LongArrayKey].([]any); found && len(values) == 1 {
		return guessArray[nbt.LongArray](items)
	}
	c := nbt.Compound{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		v, err := guessNBT(values[name])
		if err != nil {
			return nil, err
		}
		c = append(c, nbt.Field{Name: name, Value: v})
	}
	return c, nil
}

func guessArray[A ~[]N, N int32 | int64](items []any) (A, error) {
	array := make(A, len(items))
	for i, item := range items {
		n, whole := item.(int64)
		if array[i] = N(n); !whole || int64(array[i]) != n {
			return nil, fmt.Errorf("value %d of an array is not an %T", i, array[i])
		}
	}
	return array, nil
}

// field shortens the compounds that an export builds.
func field(name string, v nbt.Value) nbt.Field { return nbt.Field{Name: name, Value: v} }

// with gives c a value, in the place of any that it has under that name.
func with(c nbt.Compound, name string, v nbt.Value) nbt.Compound {
	for i, f := range slices.Backward(c) {
		if f.Name == name {
			c[i].Value = v
			return c
		}
	}
	return append(c, field(name, v))
}

// without removes values from c.
func without(c nbt.Compound, names ...string) nbt.Compound {
	return slices.DeleteFunc(c, func(f nbt.Field) bool { return slices.Contains(names, f.Name) })
}

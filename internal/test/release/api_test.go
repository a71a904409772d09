package release_test

import (
	"fmt"
	"go/types"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/release"
)

func TestTheAPIIsAsRecorded(t *testing.T) {
	paths := publicPackages(t)
	importer := compiled(t, paths...)
	var lines []string
	for _, path := range paths {
		pkg, err := importer.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, line := range describe(object) {
					lines = append(lines, shortPath(pkg)+": "+line)
				}
			}
		}
	}
	for _, line := range lines {
		if strings.Contains(line, "internal/") {
			t.Errorf("the API has a type that users cannot name: %s", line)
		}
		// ReshapeOptions has been released that way.
		if strings.HasSuffix(line, "Options, comparable") && !strings.Contains(line, "ReshapeOptions") {
			t.Errorf("these options could never gain a slice or a function; give them a field _ [0]func(): %s", line)
		}
	}
	release.Compare(t, "testdata/api.txt", lines)
}

// describe returns a line for each thing about an object that a program can rely on.
func describe(object types.Object) []string {
	name, typ := object.Name(), spell(object.Type())
	switch object := object.(type) {
	case *types.Const:
		if name != "FormatVersion" { // its value is meant to rise
			typ += " = " + object.Val().ExactString()
		}
		return []string{"const " + name + " " + typ}
	case *types.Func:
		return []string{"func " + name + strings.TrimPrefix(typ, "func")}
	case *types.TypeName:
		return append(describeType(name, object.Type()), describeMethods(name, object.Type())...)
	}
	return []string{"var " + name + " " + typ}
}

func describeType(name string, typ types.Type) (lines []string) {
	kind := spell(typ.Underlying())
	switch under := typ.Underlying().(type) {
	case *types.Interface:
		kind = "interface"
	case *types.Struct:
		kind = "struct"
		opaque := false
		for i := range under.NumFields() {
			f, word := under.Field(i), "field"
			if f.Embedded() {
				word = "embedded"
			}
			if f.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("type %s, %s %s %s %s", name, word, f.Name(), spell(f.Type()), under.Tag(i))))
			} else {
				opaque = true
			}
		}
		if !opaque && types.Comparable(typ) {
			lines = append(lines, "type "+name+", comparable")
		}
	}
	return append(lines, "type "+name+" "+kind)
}

func describeMethods(name string, typ types.Type) (lines []string) {
	onValue := types.NewMethodSet(typ)
	if !types.IsInterface(typ) {
		typ = types.NewPointer(typ)
	}
	for m := range types.NewMethodSet(typ).Methods() {
		method, receiver := m.Obj(), name
		if onValue.Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*" + name
		}
		if method.Exported() {
			lines = append(lines, fmt.Sprintf("type %s, method (%s) %s%s", name, receiver, method.Name(), strings.TrimPrefix(spell(m.Type()), "func")))
		}
	}
	return lines
}

func spell(typ types.Type) string { return types.TypeString(withoutNames(typ), shortPath) }

func shortPath(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), module) }

// withoutNames drops the names of parameters and results, which are free to change.
func withoutNames(typ types.Type) types.Type {
	sig, ok := typ.(*types.Signature)
	if !ok || sig.TypeParams().Len() > 0 {
		return typ
	}
	unnamed := func(list *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range list.Variables() {
			vars = append(vars, types.NewParam(v.Pos(), nil, "", withoutNames(v.Type())))
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, unnamed(sig.Params()), unnamed(sig.Results()), sig.Variadic())
}

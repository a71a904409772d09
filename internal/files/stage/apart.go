package stage

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CheckApart returns an [fs.ErrExist] if writing dest would destroy part of a
// source, which is a file or folder that the caller reads. It refuses:
//
//   - a source itself, under any name, through hard or symbolic links;
//   - a file or folder that exists in a source folder, or that a link there leads to;
//   - a folder that contains a source, or something that a link in a source leads to;
//   - a destination with the source in one of its staging directories, which [Begin] would remove.
//
// Otherwise a new name is accepted, inside a source folder too. Sources that are
// empty strings or do not exist are ignored.
func CheckApart(dest string, sources ...string) error {
	for _, source := range sources {
		if isStagedFor(source, dest) {
			return OccupiedError(fmt.Sprintf("%s is being read, and writing %s would remove it as a leftover; move it elsewhere first", source, dest))
		}
	}
	info, err := os.Stat(dest)
	if err != nil {
		return nil // There is nothing to destroy, or writing will report the same error.
	}
	search := overlapSearch{dest: info, visited: map[string]bool{}}
	for _, source := range sources {
		sourceInfo, err := os.Stat(source)
		if err != nil {
			continue
		}
		var relation string
		switch {
		case os.SameFile(info, sourceInfo):
			relation = "is the same as"
		case isInside(source, info):
			relation = "contains"
		case isInside(dest, sourceInfo):
			relation = "is part of"
		case sourceInfo.IsDir() && search.overlaps(source):
			relation = "is linked to from"
		default:
			continue
		}
		return OccupiedError(fmt.Sprintf("%s %s %s, which is being read; choose another destination", dest, relation, source))
	}
	return nil
}

// CheckStreamApart returns an [fs.ErrExist] if stream is open on the regular file
// at one of paths, as after a shell redirection. The caller reads the stream and
// writes the paths, or the reverse. A nil stream is accepted.
func CheckStreamApart(stream *os.File, paths ...string) error {
	open, err := stream.Stat()
	if err != nil || !open.Mode().IsRegular() {
		return nil
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && os.SameFile(open, info) {
			return OccupiedError(fmt.Sprintf("%s is the same as %s, so it is being read and written at once; choose another destination", path, stream.Name()))
		}
	}
	return nil
}

// isStagedFor reports whether path is a file in a staging directory of dest.
func isStagedFor(path, dest string) bool {
	if path == "" {
		return false
	}
	path, errPath := RealPath(path)
	dest, errDest := resolve(dest, true)
	prefix := filepath.Join(filepath.Dir(dest), namePrefix(dest))
	return errPath == nil && errDest == nil && strings.HasPrefix(path, prefix)
}

// An overlapSearch looks through source folders for links to a destination.
type overlapSearch struct {
	dest    fs.FileInfo
	visited map[string]bool // The real paths of the folders searched, since links can form cycles.
}

// overlaps reports whether anything under folder, following links, is the
// destination or lies inside it. It skips what it has no permission to see.
func (s overlapSearch) overlaps(folder string) bool {
	folder, err := RealPath(folder)
	if err != nil || s.visited[folder] {
		return false
	}
	s.visited[folder] = true
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		linksInto := !entry.Type().IsRegular() && isInside(path, s.dest)
		if os.SameFile(info, s.dest) || linksInto || info.IsDir() && s.overlaps(path) {
			return true
		}
	}
	return false
}

// isInside reports whether folder contains path at any depth. If path is a
// symbolic link, both the link and its target count.
func isInside(path string, folder fs.FileInfo) bool {
	if !folder.IsDir() {
		return false
	}
	starts := []string{path}
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		parent, _ := filepath.Split(path)
		starts = append(starts, parent+".")
	}
	for _, start := range starts {
		for at, err := RealPath(start); err == nil; at = filepath.Dir(at) {
			if info, err := os.Stat(at); err == nil && os.SameFile(info, folder) {
				return true
			}
			if at == filepath.Dir(at) {
				break
			}
		}
	}
	return false
}

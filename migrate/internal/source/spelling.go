package source

import (
	"cmp"
	"os"
	"strings"
	"sync"
)

// spellings remembers how folders on disk spell their names. Windows and macOS open a file
// by a name in any case, and an entry must have the same path whether it was found or listed.
type spellings struct {
	mu      sync.Mutex
	folders map[string]map[string]string // by path; then by name, both as it is and in lower case
}

// of returns the name of a file that exists, as its folder lists it.
func (s *spellings) of(folder, name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := s.folders[folder]
	if names == nil {
		names = map[string]string{}
		entries, _ := os.ReadDir(folder) // In a folder that cannot be listed, name will do.
		for _, e := range entries {
			lower := strings.ToLower(e.Name())
			names[lower] = cmp.Or(names[lower], e.Name())
			names[e.Name()] = e.Name()
		}
		if s.folders == nil {
			s.folders = map[string]map[string]string{}
		}
		s.folders[folder] = names
	}
	return cmp.Or(names[name], names[strings.ToLower(name)], name)
}

package pages

import "bytes"

// Scan calls fn on each key of a top-level bucket from start on, in order,
// until fn returns false. A missing bucket is empty. At damage it stops, with
// the keys before it delivered.
func (f *File) Scan(bucket string, start []byte, fn func(key, value []byte) bool) error {
	var root page
	if found, err := f.findBucket(&root, bucket); !found || err != nil {
		return err
	}
	s := scan{file: f, fn: fn, floor: start, seeking: true}
	return s.node(root, 0)
}

// A scan is the state of one [File.Scan]. It requires each key to be above the
// last, so it delivers no element twice and ends however the file is damaged.
type scan struct {
	file    *File
	fn      func(key, value []byte) bool
	floor   []byte // the start, then the last key delivered
	started bool   // a key has been delivered
	seeking bool   // no leaf has been reached
	done    bool
}

func (s *scan) node(p page, depth int) error {
	if p.kind == leafPage {
		return s.leaf(&p)
	}
	if depth == maxDepth {
		return tooDeep(p.id)
	}
	var (
		i   int
		err error
	)
	if s.seeking {
		if i, err = s.file.childIndex(&p, s.floor); err != nil {
			return err
		}
	}
	for ; i < int(p.count) && !s.done; i++ {
		e, key, err := s.file.key(&p, i)
		if err != nil {
			return err
		}
		var child page
		if err := s.file.loadNode(&child, e.child, p.id); err != nil {
			return err
		}
		if err := s.file.checkFirstKey(&child, p.id, key); err != nil {
			return err
		}
		if err := s.node(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) leaf(p *page) error {
	var (
		i   int
		err error
	)
	if s.seeking {
		s.seeking = false
		if i, _, err = s.file.search(p, s.floor); err != nil {
			return err
		}
	}
	for ; i < int(p.count) && !s.done; i++ {
		e, key, err := s.file.key(p, i)
		if err != nil {
			return err
		}
		if c := bytes.Compare(key, s.floor); c < 0 || c == 0 && s.started {
			return outOfOrder(p.id, i)
		}
		value, err := s.file.value(p, i, e, 0)
		if err != nil {
			return err
		}
		s.floor, s.started = key, true
		s.done = !s.fn(key, value)
	}
	return nil
}

func outOfOrder(id ID, i int) error { return damaged(id, "key %d is out of order", i) }

package pages

// Get returns the value of key in a top-level bucket, or nil if either is
// missing. It reads only the pages on the way to the key, and in a mapped File
// it does not allocate, given a bucket name of up to 32 bytes.
func (f *File) Get(bucket string, key []byte) ([]byte, error) {
	var p page
	if found, err := f.findBucket(&p, bucket); !found || err != nil {
		return nil, err
	}
	return f.find(&p, key, 0)
}

// find returns the value of key below p, or nil. It leaves p at the leaf.
func (f *File) find(p *page, key []byte, flags uint32) ([]byte, error) {
	var (
		parent   ID
		firstKey []byte // of p, according to parent
	)
	for depth := 0; p.kind == branchPage; depth++ {
		if depth == maxDepth {
			return nil, tooDeep(p.id)
		}
		i, err := f.childIndex(p, key)
		if err != nil {
			return nil, err
		}
		e, k, err := f.key(p, i)
		if err != nil {
			return nil, err
		}
		parent, firstKey = p.id, k
		if err := f.loadNode(p, e.child, parent); err != nil {
			return nil, err
		}
	}
	i, found, err := f.search(p, key)
	if err != nil {
		return nil, err
	}
	if !found {
		// A key is absent only if this is the leaf that would hold it.
		if firstKey != nil {
			err = f.checkFirstKey(p, parent, firstKey)
		}
		return nil, err
	}
	e, err := f.element(p, i)
	if err != nil {
		return nil, err
	}
	return f.value(p, i, e, flags)
}

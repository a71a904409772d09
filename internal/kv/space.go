package kv

// A Measurer is a [Store] that can say how much of its file it uses.
type Measurer interface {
	Store

	// Space returns the present figures. It waits for no write.
	Space() (Space, error)
}

// Space describes a Store's file.
type Space struct {
	FileBytes int64
	FreeBytes int64 // the part of the file that holds nothing, and that later writes reuse
}

// A WriteCounter is a [Store] that counts what it writes to its file.
type WriteCounter interface {
	Store

	// BytesWritten returns the total since the Store was opened. It waits for no write.
	BytesWritten() uint64
}

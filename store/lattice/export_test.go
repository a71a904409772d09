package lattice

// LoseCursor makes the store refuse to say what changed since the last Tick.
func (l *Lattice) LoseCursor() { l.ticker.cursor.Epoch++ }

// Handles returns how many chunks the lattice has an entry for.
func (l *Lattice) Handles() int { return len(l.handles.chunks) }

package picture

// A localMean gives the mean height of the floors within Border samples of each sample of
// one row, and moves down a grid row by row.
type localMean struct {
	grid *grid
	// Entry x sums the rows in range, over the columns before x.
	heights, counts []int64
	row             int
}

func newLocalMean(g *grid) *localMean {
	return &localMean{grid: g, heights: make([]int64, g.width+1), counts: make([]int64, g.width+1), row: -Border - 1}
}

// moveTo goes down to a row.
func (m *localMean) moveTo(row int) {
	for m.row < row {
		m.row++
		m.addRow(m.row+Border, 1)
		m.addRow(m.row-Border-1, -1)
	}
}

func (m *localMean) addRow(z int, sign int64) {
	var height, count int64
	for x := range m.grid.width {
		if y, found := m.grid.floor(x, z); found {
			height, count = height+sign*int64(y), count+sign
		}
		m.heights[x+1] += height
		m.counts[x+1] += count
	}
}

// at returns the mean around a sample of the row, which must have a floor.
func (m *localMean) at(x int) float64 {
	from, to := max(x-Border, 0), min(x+Border+1, m.grid.width)
	return float64(m.heights[to]-m.heights[from]) / float64(m.counts[to]-m.counts[from])
}

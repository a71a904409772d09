package residency

import "cmp"

// A queue is a heap of the units that wait for a worker: nearest to whoever
// wants it first, and then oldest first.
type queue []*Unit

func (q queue) Len() int { return len(q) }

func (q queue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].distance, q[j].distance), cmp.Compare(q[i].serial, q[j].serial)) < 0
}

func (q queue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].place, q[j].place = i, j
}

func (q *queue) Push(x any) {
	u := x.(*Unit)
	u.place, *q = len(*q), append(*q, u)
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	u := (*q)[last]
	(*q)[last], u.place = nil, -1
	*q = (*q)[:last]
	return u
}

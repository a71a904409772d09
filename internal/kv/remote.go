package kv

// A Remote is a [Store] that pays a round trip for each write, and for each value that it
// does not have at hand. Its writer holds a lease, and gets ErrDeposed for good once
// another has taken that over.
type Remote interface {
	Store
	// Prefetch brings to hand, in a few round trips, the values that fn reads. Its Reader
	// fails for each one that is not yet, and fn should go on to the others. It is called
	// again for as long as that finds more. Failures are left for the real reads to report.
	Prefetch(fn func(Reader))
	// CheckLease returns an error unless, by the local clock, this is still the only
	// writer. It does not wait.
	CheckLease() error
}

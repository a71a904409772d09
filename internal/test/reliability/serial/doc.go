// Package serial tests that concurrent transactions are strictly serializable:
// that they could have run one at a time, each at some moment during its call.
package serial

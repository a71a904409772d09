// Package migrate holds what the importers of other systems' worlds share. Each
// format has a package below this one, with the same two functions:
//
//	func Detect(source string) bool
//	func Import(ctx context.Context, source, world string, opts *migrate.ImportOptions) (*migrate.Report, error)
//
// An import streams its source, and the same source always gives the same block
// ids. The world appears only once it is whole: an import that fails or is
// cancelled leaves nothing behind.
//
// Damaged input stops an import with a [DamageError], unless
// [ImportOptions.SkipDamaged] is set. Whatever does not come over is in the [Report].
package migrate

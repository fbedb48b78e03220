package simulator

import "terraform-provider-cloudstack/cloudstack/internal/simulator/engine"

// An ownedRow embeds record and owner.
type ownedRow interface {
	entity
	ownerAccount() *account
}

// ownedRows returns the live rows that the account owns.
func ownedRows[T ownedRow](s *Server, a *account) []T {
	return where(s, func(row T) bool { return row.ownerAccount() == a })
}

// ownedAs makes a family's owned hook for one table.
func ownedAs[T ownedRow](plural string) func(*Server, *account) []string {
	return func(s *Server, a *account) []string {
		if len(ownedRows[T](s, a)) == 0 {
			return nil
		}
		return []string{plural}
	}
}

// removeOwned is a cleanUp hook that soft-deletes the account's rows.
func removeOwned[T ownedRow](s *Server, a *account) {
	for _, row := range ownedRows[T](s, a) {
		row.Base().Removed = true
	}
}

// eraseOwned is a cleanUp hook that deletes the account's rows physically.
func eraseOwned[T ownedRow](s *Server, a *account) {
	for _, row := range ownedRows[T](s, a) {
		erase(s, row)
	}
}

// lacks is the refusal to delete what the owner does not have.
func (o owner) lacks(what string) error {
	return engine.Citing(invalid("%s does not exist for account %s in specified domain id", what, o.account.name),
		o.account.domain.ID, "domainId")
}

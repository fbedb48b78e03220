package simulator

import (
	"fmt"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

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

// checkOwned refuses a row that is deleted or is not the caller's. missing is the server's text for the first case, in
// which a %d stands for the row's number.
func (c *call) checkOwned(row ownedRow, missing string) error {
	if row.Base().Removed {
		return invalid("%s", strings.Replace(missing, "%d", fmt.Sprint(row.Base().Num), 1))
	}
	return c.checkAccess(row.ownerAccount())
}

// lacks is the refusal to delete what the owner does not have.
func (o owner) lacks(what string) error {
	return engine.Citing(invalid("%s does not exist for account %s in specified domain id", what, o.account.name),
		o.account.domain.ID, "domainId")
}

package simulator

import (
	"encoding/json"
	"strconv"
	"time"
)

// A credit is money that was paid into an account.
type credit struct {
	record
	owner
	value float64
}

func quotaCredits(c *call, p struct {
	ownerParams
	Value string `param:",required"`
}) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	value, err := strconv.ParseFloat(p.Value, 64)
	if err != nil {
		return reply{}, c.BadParam("invalid value " + p.Value + " for parameter value")
	}
	paid := insert(c, &credit{owner: o, value: value})
	return one("quotacredits", struct {
		Value    json.Number `json:"credit"`
		UserID   string      `json:"creditoruserid"`
		Username string      `json:"creditorusername"`
		Date     string      `json:"creditedon"`
		Currency string      `json:"currency"`
	}{decimalOf(value), c.user.ID, c.user.name, date(paid.Created), c.setting("quota.currency.symbol")}), nil
}

type quotaSummaryReply struct {
	AccountID      string      `json:"accountid"`
	Account        string      `json:"account"`
	DomainID       string      `json:"domainid"`
	Domain         string      `json:"domain"`
	Balance        json.Number `json:"balance"`
	Used           json.Number `json:"quota"`
	State          string      `json:"state"`
	Start          string      `json:"startdate"`
	End            string      `json:"enddate"`
	Currency       string      `json:"currency"`
	Enabled        bool        `json:"quotaenabled"`
	DomainRemoved  bool        `json:"domainremoved"`
	AccountRemoved bool        `json:"accountremoved"`
}

func quotaSummary(c *call, p struct {
	Account *string
	Domain  *domain `param:"domainid"`
	ListAll bool
}) (reply, error) {
	rows := where(c, func(a *account) bool {
		// From 4.23 on, an account is listed only once the plugin has a balance for it.
		if c.AtLeast("4.23") && len(ownedRows[*credit](c.Server, a)) == 0 {
			return false
		}
		if !c.isAdmin() || !p.ListAll && p.Domain == nil {
			return a == c.caller
		}
		return c.canAccess(a) && nameIs(p.Account, a.name) && is(p.Domain, a.domain)
	})
	now := c.Now().UTC()
	start := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC)
	return page(c, "summary", rows, func(a *account) quotaSummaryReply {
		balance := 0.0
		for _, paid := range ownedRows[*credit](c.Server, a) {
			balance += paid.value
		}
		return quotaSummaryReply{
			AccountID: a.ID, Account: a.name, DomainID: a.domain.ID, Domain: a.domain.storedPath(), State: "ENABLED",
			Start: date(start), End: date(start.AddDate(0, 1, -1)), Currency: c.setting("quota.currency.symbol"),
			Enabled: true, Balance: json.Number(strconv.FormatFloat(balance, 'f', 2, 64)), Used: "0",
		}
	}), nil
}

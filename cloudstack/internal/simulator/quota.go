package simulator

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// quotaFamily is the Quota plugin of a server that was started with it. No usage is ever charged here, and the tariffs
// that a real server starts with, one of 0 for each type, are left out.
var quotaFamily = family{
	commands: []command{
		syncCommand("quotaIsEnabled", anyone, quotaIsEnabled),
		syncCommand("quotaSummary", anyone, quotaSummary),
		syncCommand("quotaCredits", domainAdmin, quotaCredits),
		syncCommand("quotaTariffList", anyone, quotaTariffList),
		syncCommand("quotaTariffCreate", rootAdmin, quotaTariffCreate),
		syncCommand("quotaTariffUpdate", rootAdmin, quotaTariffUpdate),
		syncCommand("quotaTariffDelete", rootAdmin, quotaTariffDelete),
	},
	settings: []setting{{name: "quota.enable.service", value: "true"}, {name: "quota.currency.symbol", value: "$"}},
}

type usageType struct{ name, unit, description string }

// usageTypes has the common ones among the server's types.
var usageTypes = map[int]usageType{
	1: {"RUNNING_VM", "Compute*Month", "Running Vm Usage"}, 2: {"ALLOCATED_VM", "Compute*Month", "Allocated Vm Usage"},
	3: {"IP_ADDRESS", "IP*Month", "IP Address Usage"}, 6: {"VOLUME", "GB*Month", "Volume Usage"},
	7: {"TEMPLATE", "GB*Month", "Template Usage"}, 9: {"SNAPSHOT", "GB*Month", "Snapshot Usage"},
}

// A tariff is one version. A change removes it and stores a copy under a new ID.
type tariff struct {
	record
	name, description, rule string
	usageType, position     int
	value                   float64
	start, end, removedAt   time.Time
}

type tariffReply struct {
	ID            string      `json:"id,omitempty"`
	UUID          string      `json:"uuid,omitempty"`
	Name          string      `json:"name"`
	Description   string      `json:"description,omitempty"`
	UsageType     int         `json:"usageType"`
	UsageName     string      `json:"usageName"`
	UsageUnit     string      `json:"usageUnit"`
	UsageText     string      `json:"usageTypeDescription"`
	Discriminator string      `json:"usageDiscriminator"`
	Value         json.Number `json:"tariffValue"`
	Currency      string      `json:"currency"`
	Rule          string      `json:"activationRule,omitempty"`
	Start         string      `json:"effectiveDate"`
	End           string      `json:"endDate,omitempty"`
	Removed       string      `json:"removed,omitempty"`
	Position      int         `json:"position,omitempty"`
}

func (c *call) tariffReply(t *tariff) tariffReply {
	kind := usageTypes[t.usageType]
	r := tariffReply{
		ID: t.ID, Name: t.name, Description: t.description, UsageType: t.usageType, UsageName: kind.name,
		UsageUnit: kind.unit, UsageText: kind.description, Discriminator: "None", Value: decimalOf(t.value),
		Currency: c.setting("quota.currency.symbol"), Start: date(t.start), Position: t.position,
	}
	if c.isAdmin() {
		r.Rule = t.rule
	}
	if !t.end.IsZero() {
		r.End = date(t.end)
	}
	if t.Removed {
		r.Removed = date(t.removedAt)
	}
	if !c.AtLeast("4.20") {
		r.ID, r.UUID, r.Position = "", t.ID, 0
	}
	return r
}

func decimalOf(value float64) json.Number {
	return json.Number(strconv.FormatFloat(value, 'f', -1, 64))
}

// tariffDate reads a time, or a day to which it adds withinDay.
func (c *call) tariffDate(text string, withinDay time.Duration) (time.Time, error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day.Add(withinDay), nil
	}
	at, err := time.Parse(engine.DateLayout, text)
	if err != nil {
		return at, failure(codeInvalid, "Unable to parse date %s for command, please pass dates in the format "+
			"mentioned in the api documentation", text)
	}
	return at, nil
}

type tariffParams struct {
	Name                        string  `param:",required,max=65535"`
	Description, ActivationRule *string `param:",max=65535"`
	Value, EndDate              *string
	Position                    *int `param:",added=4.20"`
}

func (p tariffParams) applyTo(c *call, t *tariff) (err error) {
	if p.EndDate != nil {
		switch t.end, err = c.tariffDate(*p.EndDate, 24*time.Hour-time.Second); {
		case err != nil:
			return err
		case t.end.Before(t.start):
			return invalid("The quota tariff's end date [%s] cannot be less than the start date [%s].",
				t.end.Format(time.UnixDate), t.start.Format(time.UnixDate))
		case t.end.Before(c.Now()):
			return invalid("The quota tariff's end date [%s] cannot be less than now [%s].",
				t.end.Format(time.UnixDate), c.Now().Format(time.UnixDate))
		}
	}
	if p.Value != nil {
		value, err := strconv.ParseFloat(*p.Value, 64)
		if err != nil {
			return c.BadParam("invalid value " + *p.Value + " for parameter value")
		}
		t.value = math.Round(value*1e5) / 1e5
	}
	for field, sent := range map[*string]*string{&t.description: p.Description, &t.rule: p.ActivationRule} {
		if assign(field, sent); strings.TrimSpace(*field) == "" {
			*field = ""
		}
	}
	assign(&t.position, p.Position)
	return nil
}

func (s *Server) tariffNamed(name string) *tariff {
	return first(s, func(t *tariff) bool { return sameName(t.name, name) })
}

func quotaTariffCreate(c *call, p struct {
	tariffParams
	UsageType int `param:",required"`
	StartDate *string
}) (_ reply, err error) {
	t := &tariff{name: p.Name, usageType: p.UsageType, position: 1, start: c.Now()}
	if p.StartDate != nil {
		t.start, err = c.tariffDate(*p.StartDate, 0)
	}
	switch {
	case err != nil:
		return reply{}, err
	case p.Value == nil:
		return reply{}, c.BadParam("missing parameter value")
	case c.tariffNamed(p.Name) != nil:
		return reply{}, invalid("A quota tariff with name [%s] already exist.", p.Name)
	case p.StartDate != nil && t.start.Before(c.Now()):
		return reply{}, invalid("The value passed as Quota tariff's start date is in the past: [%s]. Please, inform a "+
			"date in the future or do not pass the parameter to use the current date and time.",
			t.start.Format(time.UnixDate))
	case usageTypes[p.UsageType].name == "":
		return reply{}, invalid("There is no usage type with value [%d].", p.UsageType)
	}
	if err := p.applyTo(c, t); err != nil {
		return reply{}, err
	}
	return one("quotatariff", c.tariffReply(insert(c, t))), nil
}

func quotaTariffUpdate(c *call, p tariffParams) (reply, error) {
	old := c.tariffNamed(p.Name)
	if old == nil {
		return reply{}, invalid("There is no quota tariffs with name [%s].", p.Name)
	}
	next := *old
	next.record = record{}
	if err := p.applyTo(c, &next); err != nil {
		return reply{}, err
	}
	old.Removed, old.removedAt = true, c.Now()
	return one("quotatariff", c.tariffReply(insert(c, &next))), nil
}

func quotaTariffDelete(c *call, p struct {
	ID string `param:",required"`
}) (reply, error) {
	t := find[*tariff](c, p.ID)
	if t == nil || t.Removed {
		return reply{}, failure(codeInvalid, "Quota tariff with the provided UUID does not exist.")
	}
	t.Removed, t.removedAt = true, c.Now()
	return success, nil
}

// quotaTariffList takes listall to mean the removed versions too.
func quotaTariffList(c *call, p struct {
	ID        *string `param:",added=4.20"`
	Name      *string `param:",max=65535"`
	UsageType *int
	ListAll   bool
}) (reply, error) {
	rows := withRemoved(c, func(t *tariff) bool {
		return (p.ListAll || !t.Removed) && nameIs(p.ID, t.ID) && nameIs(p.Name, t.name) &&
			equals(p.UsageType, t.usageType)
	})
	slices.SortStableFunc(rows, func(a, b *tariff) int {
		return cmp.Or(b.usageType-a.usageType, b.start.Compare(a.start))
	})
	return page(c, "quotatariff", rows, func(t *tariff) tariffReply {
		stored := c.tariffReply(t)
		stored.Value = json.Number(strconv.FormatFloat(t.value, 'f', 5, 64))
		return stored
	}), nil
}

func quotaIsEnabled(c *call, _ struct{}) (reply, error) {
	return one("isenabled", struct {
		Enabled bool `json:"isenabled"`
	}{c.settingBool("quota.enable.service")}), nil
}

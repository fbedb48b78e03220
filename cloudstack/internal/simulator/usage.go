package simulator

import (
	"fmt"
	"strconv"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// A resourceType is a kind of limited resource, numbered as in the API.
type resourceType int

// Memory is counted in MB and storage in GiB.
const (
	resourceInstance resourceType = iota
	resourcePublicIP
	resourceVolume
	resourceSnapshot
	resourceTemplate
	resourceProject
	resourceNetwork
	resourceVPC
	resourceCPU
	resourceMemory
	resourcePrimaryStorage
	resourceSecondaryStorage
	resourceBackup
	resourceBackupStorage
	resourceBucket
	resourceObjectStorage
	resourceGPU
	resourceTypeCount
)

const unlimited = -1

// resourceTypes gives each type's name, the end of its max.account.* setting, and the defaults. Projects default like
// accounts.
var resourceTypes = [resourceTypeCount]struct {
	name, setting   string
	account, domain int
}{
	{"user_vm", "user.vms", 20, unlimited},
	{"public_ip", "public.ips", 20, unlimited},
	{"volume", "volumes", 20, unlimited},
	{"snapshot", "snapshots", 20, unlimited},
	{"template", "templates", 20, unlimited},
	{"project", "projects", 10, 50},
	{"network", "networks", 20, unlimited},
	{"vpc", "vpcs", 20, unlimited},
	{"cpu", "cpus", 40, unlimited},
	{"memory", "memory", 40960, unlimited},
	{"primary_storage", "primary.storage", 200, unlimited},
	{"secondary_storage", "secondary.storage", 400, unlimited},
	{"backup", "backups", 20, 40},
	{"backup_storage", "backup.storage", 400, 800},
	{"bucket", "buckets", 20, 20},
	{"object_storage", "object.storage", 400, 400},
	{"gpu", "gpus", 20, 20},
}

func (t resourceType) String() string { return resourceTypes[t].name }

var limitDefaults = family{settings: defaultLimitSettings()}

func defaultLimitSettings() []setting {
	var settings []setting
	for _, t := range resourceTypes {
		settings = append(settings,
			setting{name: "max.account." + t.setting, value: strconv.Itoa(t.account)},
			setting{name: "max.project." + t.setting, value: strconv.Itoa(t.account)},
			setting{name: "max.domain." + t.setting, value: strconv.Itoa(t.domain)})
	}
	return settings
}

// amounts holds a number for each resource type, as in amounts{resourceInstance: 1, resourceCPU: 4}.
type amounts [resourceTypeCount]int64

// limits holds the limits that were set on an account or a domain. It is nil until the first one.
type limits map[limitKey]int64

type limitKey struct {
	resource resourceType
	tag      string
}

// accountLimit returns the untagged limit in force for an account or a project's account.
func (s *Server) accountLimit(a *account, t resourceType) int64 {
	if a.rank() == rootAdmin {
		return unlimited
	}
	if limit, ok := a.limits[limitKey{resource: t}]; ok {
		return limit
	}
	if a.project != nil {
		return s.settingInt("max.project." + resourceTypes[t].setting)
	}
	return s.settingInt("max.account." + resourceTypes[t].setting)
}

// domainLimit returns the untagged limit in force for a domain: its own, its nearest ancestor's, or the default.
func (s *Server) domainLimit(d *domain, t resourceType) int64 {
	if d == s.root {
		return unlimited
	}
	for ; d != nil; d = d.parent {
		if limit, ok := d.limits[limitKey{resource: t}]; ok {
			return limit
		}
	}
	return s.settingInt("max.domain." + resourceTypes[t].setting)
}

// usage sums what the accounts hold in every family.
func (s *Server) usage(accounts ...*account) amounts {
	var total amounts
	for _, f := range s.families {
		for _, a := range accounts {
			if f.usage != nil {
				f.usage(s, a, &total)
			}
		}
	}
	return total
}

// domainUsage sums what a domain and its subdomains hold.
func (s *Server) domainUsage(d *domain) amounts {
	return s.usage(where(s, func(a *account) bool { return d.contains(a.domain) })...)
}

// checkLimits refuses with 535 if the account, or a domain above it, has no room for that much more.
func (s *Server) checkLimits(a *account, more amounts) error {
	if a.rank() == rootAdmin {
		return nil
	}
	holder := "Account Name = " + a.name
	if a.project != nil {
		holder = "Project Name = " + a.project.name
	}
	used := s.usage(a)
	for t := range resourceTypeCount {
		if limit := s.accountLimit(a, t); exceeds(limit, used[t], more[t]) {
			return limitExceeded(fmt.Sprintf("Maximum amount of resources of Type = '%s', tag = 'null' for %s in "+
				"Domain Id = %d",
				t, holder, a.domain.Num), "Account", limit, used[t], more[t])
		}
	}
	for d := a.domain; d != s.root; d = d.parent {
		used = s.domainUsage(d)
		for t := range resourceTypeCount {
			if limit := s.domainLimit(d, t); exceeds(limit, used[t], more[t]) {
				return limitExceeded(fmt.Sprintf("Maximum domain resource limits of Type '%s' for Domain Id = %d",
					t, d.Num), "Domain", limit, used[t], more[t])
			}
		}
	}
	return nil
}

func exceeds(limit, used, more int64) bool {
	return more > 0 && limit != unlimited && used+more > limit
}

func limitExceeded(subject, level string, limit, used, more int64) error {
	return &engine.Error{Code: codeLimitExceeded, Cause: engine.CauseAllocation,
		Text: fmt.Sprintf("%[1]s is exceeded: %[2]s Resource Limit = %[3]d, "+
			"Current %[2]s Resource Amount = %[4]d, Current %[2]s Resource Reservation = 0, Requested Resource "+
			"Amount = %[5]d.",
			subject, level, limit, used, more)}
}

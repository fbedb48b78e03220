package simulator

import (
	"slices"
	"strings"
)

// A scaleCounter is a measurement that conditions can use.
type scaleCounter struct {
	record
	name, source, value, provider string
}

var (
	counterSources   = []string{"NETSCALER", "SNMP", "CPU", "MEMORY", "VIRTUALROUTER"}
	counterProviders = []string{"VirtualRouter", "VpcVirtualRouter", "Netscaler", "Netris", "None"}
)

// seedCounters adds the counters of the virtual routers. The real server has more, for other providers.
func seedCounters(s *Server) {
	for _, provider := range counterProviders[:2] {
		for _, row := range [][3]string{
			{"CPU", "VM CPU - average percentage", "vm.cpu.average.percentage"},
			{"MEMORY", "VM Memory - average percentage", "vm.memory.average.percentage"},
			{"VIRTUALROUTER", "Public Network - mbps received per vm", "public.network.received.average.mbps"},
			{"VIRTUALROUTER", "Public Network - mbps transmit per vm", "public.network.transmit.average.mbps"},
			{"VIRTUALROUTER", "Load Balancer - average connections per vm", "virtual.network.lb.average.connections"},
		} {
			insert(s, &scaleCounter{source: row[0], name: row[1], value: row[2], provider: provider})
		}
	}
}

type counterReply struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Source   string `json:"source"`
	Value    string `json:"value"`
	Provider string `json:"provider"`
}

func (k *scaleCounter) reply() counterReply {
	return counterReply{k.ID, k.name, k.source, k.value, k.provider}
}

func createCounter(c *call, p struct {
	Name, Source, Value, Provider string `param:",required"`
}) (work, error) {
	source := strings.ToUpper(p.Source)
	provider := slices.IndexFunc(counterProviders, func(name string) bool { return sameName(name, p.Provider) })
	switch {
	case !slices.Contains(counterSources, source):
		return work{}, invalid("The Source %s does not exist; Unable to create Counter", source)
	case provider < 0:
		return work{}, invalid("The Provider %s does not exist; Unable to create Counter", p.Provider)
	case first(c, func(k *scaleCounter) bool {
		return sameName(k.name, p.Name) && sameName(k.value, p.Value) && sameName(k.provider, p.Provider)
	}) != nil:
		return work{}, invalid("Counter with name %s and value %s already exists. ", p.Name, p.Value)
	}
	k := insert(c, &scaleCounter{name: p.Name, source: source, value: p.Value, provider: counterProviders[provider]})
	return storedAtOnce(k, func() reply { return one("counter", k.reply()) })
}

func deleteCounter(c *call, p struct {
	Counter *scaleCounter `param:"id,required"`
}) (reply, error) {
	switch {
	case p.Counter.Removed:
		return reply{}, invalid("Unable to find Counter")
	case first(c, func(k *scaleCondition) bool { return k.counter == p.Counter }) != nil:
		return reply{}, failure(codeResourceInUse, "Counter is in use.")
	}
	p.Counter.Removed = true
	return success, nil
}

func listCounters(c *call, p struct {
	ID               *scaleCounter
	Name, Keyword    string
	Source, Provider *string
}) (reply, error) {
	name, keyword := like(p.Name), like(p.Keyword)
	rows := narrow(c, p.ID, func(k *scaleCounter) bool {
		return name(k.name) && keyword(k.name) && nameIs(p.Source, k.source) && nameIs(p.Provider, k.provider)
	})
	slices.Reverse(rows)
	return page(c, "counter", rows, (*scaleCounter).reply), nil
}

package simulator

import (
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// A family is a group of commands with the state behind them. Every field is optional.
type family struct {
	commands []command
	settings []setting
	// seed adds the family's part of the starting inventory.
	seed func(s *Server)
	// usage adds what an account, or a project's account, holds of each limited resource.
	usage func(s *Server, a *account, total *amounts)
	// owned names, in the plural, the kinds of resource that keep the account's project from being deleted.
	owned func(s *Server, a *account) []string
	// cleanUp expunges everything that the account owns.
	cleanUp func(s *Server, a *account)
	// domainDeleted runs for the domain that deleteDomain names, but not for the subdomains that go with it.
	domainDeleted func(s *Server, d *domain)
	taggable      []tagKind
	network       networkHooks
}

// A command is one entry of the API.
type command struct {
	name     string
	role     rank
	envelope string
	class    string
	added    string
	// Exactly one of run and start is set.
	run   func(c *call) (reply, error)
	start func(c *call) (work, error)
}

// A call is one authenticated request. A job keeps the call that started it.
type call struct {
	*Server
	*engine.Call
	command *command
	user    *user
	caller  *account
}

func newCommand(name string, role rank) command {
	return command{name: name, role: role, envelope: strings.ToLower(name) + "response"}
}

// syncCommand declares a command that answers at once. P is its parameter struct, filled by [engine.Call.Bind].
func syncCommand[P any](name string, role rank, handle func(*call, P) (reply, error)) command {
	cmd := newCommand(name, role)
	cmd.run = func(c *call) (reply, error) {
		var p P
		if err := c.Bind(&p); err != nil {
			return reply{}, err
		}
		return handle(c, p)
	}
	return cmd
}

// asyncCommand declares a command whose first phase runs in the request and returns the work left to its job.
func asyncCommand[P any](name string, role rank, begin func(*call, P) (work, error)) command {
	cmd := newCommand(name, role)
	cmd.class = "org.apache.cloudstack.api.command." + strings.ToUpper(name[:1]) + name[1:] + "Cmd"
	cmd.start = func(c *call) (work, error) {
		var p P
		if err := c.Bind(&p); err != nil {
			return work{}, err
		}
		return begin(c, p)
	}
	return cmd
}

// jobCommand declares an asynchronous command with no first phase: only parameter errors come back at once.
func jobCommand[P any](name string, role rank, handle func(*call, P) (reply, error)) command {
	return asyncCommand(name, role, func(c *call, p P) (work, error) {
		return work{Run: func() (reply, error) { return handle(c, p) }}, nil
	})
}

// answersAs sets the outer key of a command that does not use its own lowercased name plus "response".
func (cmd command) answersAs(envelope string) command {
	cmd.envelope = envelope
	return cmd
}

// javaClass sets the "cmd" of the command's jobs, given the part after "org.apache.cloudstack.api.command.".
func (cmd command) javaClass(class string) command {
	cmd.class = "org.apache.cloudstack.api.command." + class
	return cmd
}

// addedIn hides the command from servers older than the release.
func (cmd command) addedIn(release string) command {
	cmd.added = release
	return cmd
}

// ownedBy names the kinds of resource that the account still has.
func (s *Server) ownedBy(a *account) []string {
	var kinds []string
	for _, f := range s.families {
		if f.owned != nil {
			kinds = append(kinds, f.owned(s, a)...)
		}
	}
	return kinds
}

// cleanUp expunges the account's resources in every family.
func (s *Server) cleanUp(a *account) {
	for _, f := range slices.Backward(s.families) {
		if f.cleanUp != nil {
			f.cleanUp(s, a)
		}
	}
}

// domainDeleted tells every family that deleteDomain has removed the domain.
func (s *Server) domainDeleted(d *domain) {
	for _, f := range slices.Backward(s.families) {
		if f.domainDeleted != nil {
			f.domainDeleted(s, d)
		}
	}
}

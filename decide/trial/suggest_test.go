package trial_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bizguard/decide/trial"
	"bizguard/ingest/ingesttest"
	"bizguard/policy/flow"
)

func titles(t *testing.T, source string) (all []string) {
	t.Helper()
	p := flow.NewProgram(ingesttest.Link(t, ingesttest.Files("-- Shop.java --\nimport jakarta.persistence.*;\nimport org.springframework.data.jpa.repository.JpaRepository;\n"+source)).State)
	suggestions, err := trial.Suggest(t.Context(), p, nil, 10)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range suggestions {
		all = append(all, s.Rule.Title)
	}
	return all
}

func TestSuggestsBehindACommandBus(t *testing.T) {
	source := `
interface Handler { void handle(long id); }
@Entity class Ledger { @Id long id; }
interface LedgerRepository extends JpaRepository<Ledger, Long> {}
class Bus { Handler handler; void run(long id) { handler.handle(id); } }
class Limits { void validate(long id) { if (id < 0) throw new IllegalStateException(); } }
class Refund implements Handler {
  Limits limits; LedgerRepository ledger;
  public void handle(long id) { limits.validate(id); ledger.save(new Ledger()); }
}
`
	for i := range 70 {
		source += fmt.Sprintf("class H%[1]d implements Handler { public void handle(long id) {} }\nclass Api%[1]d { Bus bus; public void post(long id) { bus.run(id); } }\n", i)
	}
	if got, want := titles(t, source), []string{"LedgerRepository.save runs only after Limits.validate"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWriteIsNotItsOwnPartner(t *testing.T) {
	got := titles(t, `
import org.springframework.transaction.annotation.Transactional;
@Entity @lombok.Data class Member { @Id long id; String name; }
interface MemberRepository extends JpaRepository<Member, Long> {}
class Members {
  MemberRepository members;
  @Transactional public void rename(long id, String name) { Member m = members.getById(id); m.setName(name); members.save(m); }
}`)
	if len(got) != 1 || !strings.HasSuffix(got[0], " only in a transaction") {
		t.Errorf("got %q, want just the transaction", got)
	}
}

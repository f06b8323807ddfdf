package lineage_test

import (
	"slices"
	"strings"
	"testing"

	"bizguard/graphdb"
	"bizguard/ingest/ingesttest"
)

func TestWithinAService(t *testing.T) {
	ingesttest.Want(t, `
-- src/main/java/Shop.java --
import lombok.*;
import java.util.*;
import java.lang.reflect.Field;
import org.mapstruct.*;
@Data class Order { long price; String note; Buyer buyer; }
@Data class Buyer { String name; }
@Data @Builder class View { long total; String note; String who; String by; }
record Row(long cents) {}
class Made { long held; Made(long given) { this.held = given; } }
@Data class Copy { long price; String note; String other; }
@Data class Reply<T> { T data; }
class Code {
  Orders orders;
  void set(Order o, View v) { long twice = o.getPrice() * 2; v.setTotal(twice); } // want View#total
  View build(Order o) { return View.builder().who(o.getBuyer().getName().trim()).build(); } // want View#who
  Row row(Order o) { return new Row(o.price); } // want Row#cents
  Made made(Order o) { return new Made(Math.abs(o.getPrice())); } // want Made#held
  void copy(Order o, Copy c) { BeanUtils.copyProperties(o, c, "note"); } // want Copy#price
  void lookUp(Order o, Copy c) { c.setOther(orders.find(o.getNote())); }
  void wrap(Order o, Reply<Buyer> r) { r.setData(o.getBuyer()); }
  Object peek(Field f, Object o) throws Exception { return f.get(o); } // want ?REFLECTION
}
@Mapper interface Views {
  @Mapping(target = "by", source = "buyer.name") // want View#by
  View view(Order order); // want View#note
}
`, graphdb.FlowsTo)
}

func TestAcrossTheWire(t *testing.T) {
	s := ingesttest.Link(t, ingesttest.Files(`
-- a/src/main/java/a/App.java --
package a;
import lombok.*;
import org.springframework.kafka.core.KafkaTemplate;
@SpringBootApplication class App {}
@Data class Order { long price; }
@Data @AllArgsConstructor class Reply<T> { T data; }
record View(@JsonProperty("sum") long total) {}
@RestController class Api {
  KafkaTemplate<String, View> kafka;
  @GetMapping("/order") public Reply order(Order o) { return new Reply<>(new View(o.getPrice())); }
  void tell(View v) { kafka.send("orders", v); }
}
-- b/src/main/java/b/App.java --
package b;
import java.util.*;
import org.springframework.web.client.*;
import org.springframework.kafka.annotation.KafkaListener;
@SpringBootApplication class App {}
record Bill(long sum, long other) {}
record Answer(Bill data) {}
record Event(long sum) {}
class Client {
  RestTemplate http;
  Object kept;
  long typed() { return http.getForObject("http://a/order", Answer.class).data().sum(); }
  long other(Bill bill) { return bill.other(); }
  long keyed() { return (Long) ((Map) http.getForObject("http://a/order", Map.class).get("data")).get("sum"); }
  void lost() { kept = http.getForObject("http://a/order", Map.class); }
  @KafkaListener(topics = "orders") long hear(Event e) { return e.sum(); }
}
`))
	reach, err := s.Graph().Graph().Reach(t.Context(), graphdb.ReachQuery{Seeds: []string{s.Program().Classes("Order")[0].Field("price").ID()}})
	if err != nil {
		t.Fatal(err)
	}
	reaches := func(end string) bool {
		return slices.ContainsFunc(reach.Hops, func(h graphdb.Hop) bool {
			return strings.HasSuffix(h.Node.ID, end) && (h.Edge.Type == graphdb.FlowsTo || h.Edge.Type == graphdb.ReadsField)
		})
	}
	for _, end := range []string{"View#total", "GET/order#response.data.sum", "Bill#sum", "orders#sum", "Event#sum", "#hear(Event)"} {
		if !reaches(end) {
			t.Errorf("the price does not reach %s", end)
		}
	}
	if reaches("#other(Bill)") {
		t.Error("the price reaches the reader of another field")
	}
	if readers := s.Graph().EdgesTo("http://a/GET/order#response.data.sum"); !slices.ContainsFunc(readers, func(e graphdb.Edge) bool { return strings.HasSuffix(e.From, "#keyed()") }) {
		t.Errorf("no read by key in %v", readers)
	}
	if unknowns := s.Graph().Unknowns(); len(unknowns) != 1 || unknowns[0].Code != "UNTYPED_PAYLOAD" || !strings.HasSuffix(unknowns[0].Node, "#lost()") {
		t.Errorf("unknowns: %v", unknowns)
	}
}

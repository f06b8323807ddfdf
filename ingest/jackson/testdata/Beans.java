import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;

// Each class ends in the names that Jackson writes, and those that it reads.
class Plain { public int open; private int secret; transient int gone; static int shared; int getHidden() { return 0; } } // open / open
class Getters { public boolean isPaid() { return true; } public String getURL() { return ""; } public int getXPos() { return 0; } public int isOdd() { return 0; } } // paid url xpos /
class Flag { private boolean isActive; public boolean isActive() { return isActive; } public void setActive(boolean a) { isActive = a; } } // active / active
class Inferred { private int size; public int getSize() { return size; } private void setOnly(int x) {} } // size / only size
class Named { @JsonProperty("n") private int count; public int getCount() { return count; } @JsonGetter("t") public int total() { return 0; } } // n t / n
class Ignored { @JsonIgnore private int a; public int getA() { return a; } public void setA(int x) {} public int b; } // b / b
class Split { @JsonIgnore public int getKey() { return 0; } @JsonProperty public void setKey(int k) {} public int b; } // b / b key
class Access { @JsonProperty(access = JsonProperty.Access.READ_ONLY) public int id; @JsonProperty(access = JsonProperty.Access.WRITE_ONLY) public int key; } // id / key
@JsonIgnoreProperties(value = "id", allowGetters = true) class Listed { public int id; public int b; } // b id / b
@JsonIncludeProperties("b") class Only { public int a; public int b; } // b / b
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class) class Snake { public int theURL; public int line2Text; @JsonProperty("keptAs") public int kept; } // keptAs line2_text the_url / keptAs line2_text the_url
@JsonNaming(PropertyNamingStrategies.KebabCaseStrategy.class) record Kebab(int firstName) {} // first-name / first-name
record Line(int id, @JsonProperty("q") int count) { public int getSum() { return 0; } int other() { return 0; } } // id q sum / id q
class Child extends Plain { public int own; } // open own / open own
class Made { private final int a; @JsonCreator Made(@JsonProperty("in") int x) { a = x; } public int getOut() { return a; } } // out / in
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY) class Bare { private int a; } // a / a
class Marked { @JsonFormat private int a; @JsonRawValue private String b; private int c; } // a b / a
@JsonAutoDetect(getterVisibility = JsonAutoDetect.Visibility.NONE) class NoGetters { public int getA() { return 0; } public boolean isB() { return true; } } // b /
@JsonIgnoreType class Skipped { public int a; } // a / a
class Holder { public int a; public Skipped b; } // a / a

import type { Finding } from "../api/types";
import { Code } from "../parts/code";
import { Some } from "../parts/states";
import { Badge, tones } from "./verdict";

interface Row { sign: string; text: string; before?: number; after?: number }
interface FileDiff { before: string; after: string; rows: Row[] }

/** Reads the diff of a record, which the server wrote: every file starts with its diff --git line. */
function parse(diff: string): FileDiff[] {
  const files: FileDiff[] = [];
  let before = 0, after = 0;
  for (const line of diff.split("\n")) {
    const file = files.at(-1), sign = line.charAt(0);
    const names = /^diff --git "?a\/(.*?)"? "?b\/(.*?)"?$/.exec(line), hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (names) files.push({ before: names[1] ?? "", after: names[2] ?? "", rows: [] });
    else if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      file?.rows.push({ sign, text: line });
    } else if (file?.rows.length && sign && "+- ".includes(sign)) {
      file.rows.push({ sign, text: line.slice(1), before: sign === "+" ? undefined : before++, after: sign === "-" ? undefined : after++ });
    }
  }
  return files;
}

const rowClasses: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function Diff({ diff, findings }: { diff: string; findings: Finding[] }) {
  return (
    <Some of={parse(diff)} first={20}>
      {(file) => {
        const here = findings.filter((f) => f.file === (f.before ? file.before : file.after));
        const at = Map.groupBy(here, (f) => file.rows.find((row) => (f.before ? row.before : row.after) === f.line));
        const note = (f: Finding) => <div class={`notice ${tones[f.decision]}`}><Badge verdict={f.decision} /> <b>{f.rule}</b>, line {f.line}: {f.message}</div>;
        return (
          <figure class="source diff">
            <figcaption><b>{file.before === file.after ? file.after : `${file.before} → ${file.after}`}</b></figcaption>
            <Some of={file.rows} first={400}>
              {(row) => (
                <>
                  <div class={`line ${rowClasses[row.sign] ?? ""}`}><i>{row.before}</i><i>{row.after}</i><b>{row.sign !== "@" && row.sign}</b><Code text={row.text} /></div>
                  {at.get(row)?.map(note)}
                </>
              )}
            </Some>
            {at.get(undefined)?.map(note)}
          </figure>
        );
      }}
    </Some>
  );
}

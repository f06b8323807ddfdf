export const number = (n: number): string => n.toLocaleString("en");

export const count = (n: number, one: string, many = `${one}s`): string => `${number(n)} ${n === 1 ? one : many}`;

export const fileName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** Turns a constant such as UNRESOLVED_URL into words. */
export const spoken = (constant: string): string => constant.toLowerCase().replaceAll(/[_-]/g, " ");

export const moment = (time: string): string => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Cuts the middle out of a text that is too long. */
export const clip = (text: string, most: number): string => (text.length <= most ? text : `${text.slice(0, most >> 1)}…${text.slice(1 - ((most + 1) >> 1))}`);

/** A command as a shell would take it. */
export const commandLine = (words: string[]): string => words.map((w) => (/^[\w@%+=:,./-]+$/.test(w) ? w : `'${w.replaceAll("'", "'\\''")}'`)).join(" ");

// Dates and counts in words.

const CALENDAR = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });
const CLOCK = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeStyle: "short" });

export const moment = (isoTime) => CLOCK.format(new Date(isoTime));

export const night = (isoDate) => CALENDAR.format(new Date(isoDate));

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

// Without letter case or accents, for searching.
export const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

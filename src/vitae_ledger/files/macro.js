// Run this as a script macro in a world of the WoD20 system. It sets numbers outright, so it is safe to run twice.
const LEVELS = ["bruised", "hurt", "injured", "wounded", "mauled", "crippled", "incapacitated"];
const collator = new Intl.Collator("en", { sensitivity: "base" });
const tidy = (name) => name.trim().replace(/\s+/g, " ");
const same = (one, other) => collator.compare(tidy(one), tidy(other)) === 0;
// Foundry shows a notification as HTML.
const warn = (text) => ui.notifications.warn(text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`));

// The character's sheets are their actor's, and that of each unlinked token, which keeps numbers of its own.
// `strangers` are the actor's other unlinked tokens, which may or may not be this character.
function find(character) {
  const actors = game.actors.filter((one) => same(one.name, character.name));
  if (actors.length > 1) throw new Error("several actors have that name");
  const [actor] = actors;
  const sheets = [...actors];
  const strangers = [];
  for (const scene of game.scenes) {
    const unlinked = scene.tokens.filter((token) => !token.actorLink && token.actor);
    const unclaimed = unlinked.filter(
      (token) => token.actorId === actor?.id && !characters.some((one) => same(one.name, token.name)),
    );
    const theirs = unlinked.filter(
      (token) =>
        same(token.name, character.name) || (unclaimed.includes(token) && same(token.name, actor.prototypeToken.name)),
    );
    if (theirs.length > 1) throw new Error(`several unlinked tokens in ${scene.name} have that name`);
    sheets.push(...theirs.map((token) => token.actor));
    const others = unclaimed.filter((token) => !theirs.includes(token));
    strangers.push(...others.map((token) => `${token.name} in ${scene.name}`));
  }
  if (!sheets.length) throw new Error("no actor has that name");
  const other = sheets.find(({ type }) => !["Vampire", "Mortal", "PC"].includes(type) && !same(type, character.kind));
  if (other) throw new Error(`the actor is of type ${other.type}`);
  return { sheets, strangers };
}

// A PC keeps each pool in an item. Other actors keep it among their advantages, or before WoD20 2.2 beside them.
function poolOf(sheet, id) {
  if (sheet.type === "PC") {
    const item = sheet.items.find((one) => one.type === "Advantage" && one.system.id === id);
    return { holder: item, path: "system", pool: item?.system };
  }
  const { advantages } = sheet.system;
  if (advantages) return { holder: sheet, path: `system.advantages.${id}`, pool: advantages[id] };
  return { holder: sheet, path: `system.${id}`, pool: sheet.system[id] };
}

// The system stores the dice of a Willpower roll and the wound penalty, and does not always work them out again.
function willpowerRoll(pool, left) {
  const rating = Number(pool.permanent);
  if (pool.settings?.usebothrolls) return rating + left;
  return game.settings.get("worldofdarkness", "advantageRolls") ? rating : Math.min(rating, left);
}

const begun = new Set();

// Returns what the sheet could not take.
async function write(sheet, character) {
  const { health } = sheet.system;
  const { bashing, lethal, aggravated } = character;
  const marks = bashing + lethal + aggravated;
  const boxes = LEVELS.flatMap((name) => Array(Number(health[name].total ?? health[name].value)).fill(health[name]));
  const level = boxes.slice(0, marks).at(-1);
  const faults = marks > boxes.length ? [`has only ${boxes.length} boxes`] : [];
  await sheet.update({
    "system.health.damage.bashing": bashing,
    "system.health.damage.lethal": lethal,
    "system.health.damage.aggravated": aggravated,
    "system.health.damage.woundlevel": level?.label ?? "",
    "system.health.damage.woundpenalty": Number(level?.penalty ?? 0),
  });
  begun.add(character);

  const points = { willpower: character.willpower_left };
  if (character.blood !== null) points.bloodpool = character.blood;
  for (const [id, wanted] of Object.entries(points)) {
    const { holder, path, pool } = poolOf(sheet, id);
    if (!pool) {
      faults.push(`has no ${id} to set`);
      continue;
    }
    const left = Math.min(wanted, Number(id === "willpower" ? pool.permanent : pool.max) || wanted);
    if (left < wanted) faults.push(`has room for only ${left} of ${wanted} in its ${id}`);
    const roll = id === "willpower" ? { [`${path}.roll`]: willpowerRoll(pool, left) } : {};
    await holder.update({ [`${path}.temporary`]: left, ...roll });
  }
  // This has the system work out its other totals, such as initiative.
  await sheet.update({ "system.settings.isupdated": false });
  return faults;
}

let written = 0;
for (const character of characters) {
  try {
    const { sheets, strangers } = find(character);
    const faults = new Set();
    for (const sheet of sheets) for (const fault of await write(sheet, character)) faults.add(fault);
    if (faults.size) warn(`Vitae updated only part of ${character.name}: the sheet ${[...faults].join(", and ")}.`);
    else written += 1;
    if (strangers.length) warn(`Vitae left these unlinked tokens of ${character.name} alone: ${strangers.join(", ")}.`);
  } catch (error) {
    warn(`Vitae ${begun.has(character) ? "updated only part of" : "skipped"} ${character.name}: ${error.message}.`);
  }
}
ui.notifications.info(`Vitae updated ${written} of ${characters.length} characters.`);

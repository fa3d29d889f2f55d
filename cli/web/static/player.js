// The players' page: it reads, and raises disputes.

import { post } from "./api.js";
import { Dialog } from "./dialog.js";
import { button } from "./dom.js";
import { inForce } from "./entry.js";
import { notify } from "./notice.js";
import { refresh, startPage } from "./page.js";

const dialog = new Dialog("dispute");

function dispute({ entry, headline }) {
  const { name, text } = dialog.fields;
  async function submit() {
    const answer = await post("dispute", { entry, name: name.value, text: text.value });
    if (answer.ok) {
      name.defaultValue = name.value;
      notify(`Your dispute of #${entry} is on the record.`);
      refresh();
    }
    return answer;
  }
  dialog.open({ title: `Dispute #${entry}`, subject: headline, submit });
}

startPage({
  entryActions: (entry) => inForce(entry) && button("Dispute", () => dispute(entry), `Dispute #${entry.entry}`),
});

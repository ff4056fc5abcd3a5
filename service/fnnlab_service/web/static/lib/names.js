/** What the API's values are called on the page. */

import { t } from "./i18n.js";
import { setup } from "./setup.js";

/** @type {Record<string, string>} */
export const NAMES = {
  ...Object.fromEntries(Object.values(setup.choices).flat()),
  softmax: "Softmax",
  autoencoder: "Autoencoder",
  minmax: t("From −1 to 1"),
  standard: t("Mean 0, spread 1"),
  tempered: t("Mean 0, rare values damped"),
  fill: t("Fill with a typical value"),
  drop: t("Drop the row"),
  none: t("None"),
  classification: t("Classification"),
  regression: "Regression",
  distinct: t("AA and aa differ"),
  ignore: t("AA and aa are the same"),
  train: "Training",
  validation: t("Validation"),
  test: "Test",
  unused: t("Unused"),
  queued: t("Waiting"),
  running: t("Training…"),
  finished: t("Finished"),
  diverged: t("Diverged"),
  failed: t("Failed"),
  cancelled: t("Stopped"),
};

/** @param {string[]} values @returns {[string, string][]} */
export const named = (...values) => values.map((value) => [value, NAMES[value]]);

export const TRAINABLE = setup.choices.activation
  .map(([name]) => name)
  .filter((name) => name !== "heaviside");

/** The settings that the lab offers: each one's path in the spec, its label and its control. */

import { check, choice, numeric, sizes } from "../lib/controls.js";
import { t } from "../lib/i18n.js";
import { named, TRAINABLE } from "../lib/names.js";
import { setup } from "../lib/setup.js";

/** @typedef {{label: string, control: import("../lib/controls.js").Control}} Field */

const whole = numeric({ whole: true });
const decimal = numeric();

/** @type {Record<string, Field>} */
export const FIELDS = {
  loss: { label: t("Loss"), control: choice(setup.choices.loss) },
  "architecture.hidden": { label: t("Hidden units"), control: sizes },
  "architecture.activation": { label: t("Activation"), control: choice(named(...TRAINABLE)) },
  "training.learning_rate": { label: t("Learning rate"), control: decimal },
  seed: { label: t("Seed"), control: whole },
  "training.optimizer": { label: t("Optimiser"), control: choice(setup.choices.optimizer) },
  "training.epochs": { label: t("Epochs"), control: whole },
  "training.batch_size": {
    label: t("Batch size"),
    control: numeric({ whole: true, empty: t("all") }),
  },
  "training.patience": {
    label: t("Early stop after"),
    control: numeric({ whole: true, empty: t("never") }),
  },
  "training.l1": { label: t("L1 penalty"), control: decimal },
  "training.l2": { label: t("L2 penalty"), control: decimal },
  "training.penalize_bias": { label: t("Penalise biases too"), control: check },
  "split.validation": { label: t("Validation rows"), control: decimal },
  "split.test": { label: t("Test rows"), control: decimal },
  "split.train": { label: t("Training rows"), control: numeric({ empty: t("all") }) },
  normalize: {
    label: t("Scaling"),
    control: choice(named("minmax", "standard", "tempered", "none")),
  },
  missing: { label: t("Gaps"), control: choice(named("fill", "drop")) },
  "derived.degree": { label: t("Degree"), control: whole },
  "derived.sine": { label: t("Add sines"), control: check },
  task: { label: t("Task"), control: choice(named("classification", "regression", "autoencoder")) },
  letter_case: { label: t("Letter case"), control: choice(named("distinct", "ignore")) },
  "generator.size": { label: t("Points"), control: whole },
  "generator.noise": { label: t("Noise"), control: decimal },
  "generator.classes": { label: t("Classes"), control: whole },
  "generator.seed": { label: t("Seed of the data"), control: whole },
};

/** What can be compared, and a second value that makes a good contrast with the present one. @type {Record<string, (value: any) => any>} */
export const CONTRASTS = {
  loss: (loss) => (loss === "mse" ? "cce" : "mse"),
  "architecture.hidden": (hidden) => (hidden?.length ? [] : [16]),
  "architecture.activation": (name) => (name === "relu" ? "tanh" : "relu"),
  "training.learning_rate": (rate) => Number((rate / 10).toPrecision(6)),
  "training.optimizer": (name) => (name === "adam" ? "sgd" : "adam"),
  "training.batch_size": (size) => (size ? null : 16),
  "training.l1": (penalty) => (penalty ? 0 : 0.01),
  "training.l2": (penalty) => (penalty ? 0 : 0.01),
  "split.train": (rows) => (rows ? null : 12),
  "derived.degree": (degree) => (degree > 1 ? 1 : 3),
  normalize: (method) => (method === "none" ? "minmax" : "none"),
  seed: (seed) => seed + 1,
};

"""The right counts on the opening example."""

from sklearn.metrics import confusion_matrix

from metricscope.examples.loaded import loaded_example


def oracle(threshold, label="Urgent"):
    truth, scores = loaded_example("mailbox").study.pair("Trained model", label)
    tn, fp, fn, tp = confusion_matrix(truth, scores >= threshold).ravel()
    return tp, fp, fn, tn

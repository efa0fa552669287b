"""COCO, YOLO, Pascal VOC, LabelMe and Kaggle RLE files, as scored detections or as masks."""

"""Cut the page out of the desk that it lies on."""

import cv2
import numpy as np
from scipy import ndimage

from helpers.data.photos.ink import centrality, closed, resized, square

VIEW = 400  # the page is looked for at this size
PEN = 33  # and the widest stroke on it is then this wide


def crisp_edges(grey: np.ndarray) -> np.ndarray:
    """Where brightness makes nearly all of a step at once, as a shadow's edge does not."""
    near, far = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, square(size)) for size in (5, 17))
    return ((near > 0.6 * far) & (near > 0.08 * grey + 4)).astype(np.uint8)


def find_page(grey: np.ndarray) -> np.ndarray | None:
    """The outline of a bright, convex, crisp-edged region with writing on it, if there is one."""
    bare = closed(np.pad(grey, PEN, "edge"), PEN)[PEN:-PEN, PEN:-PEN]
    fence = cv2.dilate(crisp_edges(bare), square(PEN))  # thick enough to have no gaps
    _, regions = cv2.connectedComponents(1 - fence, connectivity=4)
    weights = np.bincount(regions.ravel(), (centrality(grey.shape) * (regions > 0)).ravel())
    for number in np.argsort(-weights)[:2]:  # a desk can outweigh a small page
        core = (regions == number) & (fence == 0)
        region = cv2.dilate(core.astype(np.uint8), square(PEN - 4)) > 0
        if not 0.05 < region.mean() < 0.99:
            continue
        inside, (darkest, beyond) = np.median(bare[region]), np.percentile(bare[~region], [5, 70])
        if beyond > min(0.95 * inside, 0.7 * inside + 0.3 * darkest):
            continue  # there is more paper beyond the edge, which is then a broad stroke
        if np.mean(grey[region] < 0.5 * inside) > 0.25:
            continue  # a page is mostly bare; these are white strokes and the gaps between them
        outline = cv2.convexHull(cv2.findNonZero(region.astype(np.uint8)))
        marks = (bare - grey)[core]
        if marks.max() > 3 * np.median(marks) + 5 and region.sum() > 0.8 * cv2.contourArea(outline):
            return outline
    return None


def page_only(photo: np.ndarray) -> np.ndarray:
    """The photo cropped to its page, whose edge is carried outwards to fill the corners."""
    scale = VIEW / max(photo.shape)
    view = resized(photo, VIEW)
    outline = find_page(cv2.GaussianBlur(view.min(axis=2), (0, 0), 0.7))
    if outline is None:
        return photo
    outline = (outline / scale).round().astype(np.int32)
    left, top, width, height = cv2.boundingRect(outline)
    crop = np.s_[top : top + height, left : left + width]
    inside = cv2.fillConvexPoly(np.zeros(photo.shape[:2], np.uint8), outline, 1)[crop]
    nearest = ndimage.distance_transform_edt(~(inside > 0), None, False, return_indices=True)
    return photo[crop][tuple(nearest)]
